// Package codec turns records into the checksummed bytes that a queue's file holds, and back.
package codec

import (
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
	in    input
	left  int // fields not yet read
	names map[string]string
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
	out, err := appendFields(append(dst, key...), r)
	return t.AppendChecksum(out, len(dst)), err
}

func appendFields(dst []byte, r Record) ([]byte, error) {
	c := encoders.Get().(*Codec)
	defer encoders.Put(c)
	c.out = dst
	c.out = append(c.out, msgpcode.Array16, 0, 0)
	c.err, c.count, c.kept, c.keptAt = nil, 0, 0, len(c.out)
	r.Fields(c)
	out := c.out[:c.keptAt]
	c.out = nil
	binary.BigEndian.PutUint16(out[len(dst)+1:], uint16(c.kept))
	return out, c.err
}

// Decode checks a value, and only then fills r, which must be zero, with copies of its fields.
func (t Table) Decode(key Key, value []byte, r Record) error {
	array := t.Checked(key, value)
	if array == nil {
		return ErrChecksum
	}
	return decodeFields(array, r)
}

func decodeFields(array []byte, r Record) error {
	c := decoders.Get().(*Codec)
	c.in = input{data: array}
	c.left, c.err = c.dec.DecodeArrayLen()
	r.Fields(c)
	return c.release()
}

// release returns a decoder to its pool, and its error to the caller.
func (c *Codec) release() error {
	err := c.err
	c.in = input{}
	decoders.Put(c)
	return err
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
	case !c.Decoding() && uint64(n) <= uint64(msgpcode.PosFixedNumHigh): // Most numbers are their own code.
		c.out = append(c.out, byte(n))
		c.wrote(nil)
	case !c.Decoding():
		c.wrote(c.enc.EncodeInt(n))
	case !c.hasField():
		return 0
	case c.in.peek() <= msgpcode.PosFixedNumHigh:
		return int64(c.in.take(1)[0])
	default:
		n, c.err = c.dec.DecodeInt64()
	}
	return n
}

// View decodes the next string or binary field without copying it.
func (c *Codec) View() []byte {
	if !c.hasField() {
		return nil
	}
	var size int
	if code := c.in.peek(); msgpcode.IsFixedString(code) {
		size = int(c.in.take(1)[0] & msgpcode.FixedStrMask)
	} else {
		size, c.err = c.dec.DecodeBytesLen()
	}
	if size > len(c.in.rest()) {
		c.Fail(io.ErrUnexpectedEOF)
	}
	if c.err != nil || size <= 0 {
		return nil
	}
	return c.in.take(size)
}
