// Package codec turns records into the checksummed bytes that a queue's file holds, and back.
package codec

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A Record lists its fields once, for both encoding and decoding.
type Record interface {
	Fields(*Codec)
}

// A Codec turns a [Record] into one flat msgpack array, or back. Zero fields at
// the end are left out and absent fields stay zero, so a record can gain fields.
//
// It calls msgpack value by value: reflection is eight times slower, trusts
// lengths, and truncates integers silently.
type Codec struct {
	err error

	enc          *msgpack.Encoder
	out          buffer
	count        int // fields written
	kept, keptAt int // count and len(out) after the last field that was not zero

	dec   *msgpack.Decoder
	in    bytes.Reader
	src   []byte
	left  int // fields not yet read
	names map[string]string
}

// A buffer is a [bytes.Buffer] whose writes the compiler can inline.
type buffer []byte

func (b *buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

func (b *buffer) WriteByte(c byte) error {
	*b = append(*b, c)
	return nil
}

// Each pool's codecs work in one direction only.
var (
	encoders = sync.Pool{New: func() any {
		c := new(Codec)
		c.enc = msgpack.NewEncoder(&c.out)
		return c
	}}
	decoders = sync.Pool{New: func() any {
		c := &Codec{names: map[string]string{}}
		c.dec = msgpack.NewDecoder(&c.in)
		return c
	}}
)

// Append appends a key to dst, and then the value that holds r: its fields and their checksum.
func (t Table) Append(dst []byte, key Key, r Record) ([]byte, error) {
	c := encoders.Get().(*Codec)
	defer encoders.Put(c)
	start := len(dst) + len(key)
	c.out = append(append(dst, key...), msgpcode.Array16, 0, 0)
	c.err, c.count, c.kept, c.keptAt = nil, 0, 0, len(c.out)
	r.Fields(c)
	out := c.out[:c.keptAt]
	c.out = nil
	binary.BigEndian.PutUint16(out[start+1:], uint16(c.kept))
	return binary.BigEndian.AppendUint32(out, Checksum(nil, out[len(dst):])^t.Salt()), c.err
}

// Decode checks a value, and only then fills r, which must be zero, with copies of its fields.
func (t Table) Decode(key Key, value []byte, r Record) error {
	body := t.Checked(key, value)
	if body == nil {
		return ErrChecksum
	}
	c := decoders.Get().(*Codec)
	defer decoders.Put(c)
	c.src = body
	c.in.Reset(body)
	c.left, c.err = c.dec.DecodeArrayLen()
	r.Fields(c)
	return c.err
}

// Decoding reports whether fields are being filled and not written.
func (c *Codec) Decoding() bool { return c.dec != nil }

// Fail records the first error.
func (c *Codec) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Codec) wrote(err error) {
	c.Fail(err)
	c.count++
	c.kept, c.keptAt = c.count, len(c.out)
}

// writeZero takes the one byte of a zero value, which most fields of most records have.
func (c *Codec) writeZero(code byte) {
	c.out = append(c.out, code)
	c.count++
}

func (c *Codec) hasField() bool {
	c.left--
	return c.left >= 0 && c.err == nil
}

// int writes n and returns it, or returns what it reads.
func (c *Codec) int(n int64) int64 {
	switch {
	case !c.Decoding() && n == 0:
		c.writeZero(0)
	case !c.Decoding():
		c.wrote(c.enc.EncodeInt(n))
	case !c.hasField():
		return 0
	default:
		n, c.err = c.dec.DecodeInt64()
	}
	return n
}

// readBytes returns a view of the next string or binary field.
func (c *Codec) readBytes() []byte {
	if !c.hasField() {
		return nil
	}
	size, err := c.dec.DecodeBytesLen()
	if err == nil && size > c.in.Len() {
		err = io.ErrUnexpectedEOF
	}
	c.err = err
	if err != nil || size <= 0 {
		return nil
	}
	start := len(c.src) - c.in.Len()
	_, c.err = c.in.Seek(int64(size), io.SeekCurrent)
	return c.src[start : start+size]
}
