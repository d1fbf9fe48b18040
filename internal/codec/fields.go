package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/rewindq/rewindq/internal/errs"
)

// Int codes an integer.
func Int[T ~int | ~int32 | ~int64](c *Codec, v *T) {
	n := c.int(int64(*v))
	if !c.Decoding() {
		return
	}
	*v = T(n)
	if int64(*v) != n {
		c.Fail(fmt.Errorf("%d overflows its field", n))
	}
}

// Offset codes a number that is zero or near base, in fewer bytes than [Int].
func Offset(c *Codec, v *int64, base int64) {
	var distance int64 // 0 stands for zero, so the others make room.
	if *v != 0 {
		distance = base - *v
		if distance >= 0 {
			distance++
		}
	}
	distance = c.int(distance)
	if distance != 0 && c.Decoding() {
		if distance > 0 {
			distance--
		}
		*v = base - distance
	}
}

// Enum codes a value by its place in values.
func Enum[T ~string](c *Codec, v *T, values []T) {
	var code int64
	if !c.Decoding() {
		code = int64(slices.Index(values, *v))
	}
	code = c.int(code)
	if code < 0 || code >= int64(len(values)) {
		c.Fail(fmt.Errorf("%w: it has no %T with code %d", errs.ErrFormatTooNew, *v, code))
	} else if c.Decoding() {
		*v = values[code]
	}
}

// Bool codes a flag as 0 or 1.
func (c *Codec) Bool(v *bool) {
	var n int64
	if *v {
		n = 1
	}
	n = c.int(n)
	if c.Decoding() {
		*v = n != 0
	}
}

// Duration codes a duration that is not negative: as nanoseconds, or as minus
// its seconds if they are whole, which is shorter.
func Duration[T ~int64](c *Codec, v *T) {
	const second = int64(time.Second)
	n := int64(*v)
	if n%second == 0 {
		n /= -second
	}
	n = c.int(n)
	if n < 0 {
		n *= -second
	}
	if c.Decoding() {
		*v = T(n)
	}
}

// Time codes a time as nanoseconds after base, and decodes it as UTC.
func (c *Codec) Time(v *time.Time, base time.Time) {
	if n := c.int(v.UnixNano() - base.UnixNano()); c.Decoding() {
		*v = time.Unix(0, base.UnixNano()+n).UTC()
	}
}

// Text codes a string.
func (c *Codec) Text(v *string) {
	switch {
	case c.Decoding():
		*v = string(c.View())
	case *v == "":
		c.writeZero(msgpcode.FixedStrLow)
	default:
		c.wrote(c.enc.EncodeString(*v))
	}
}

// Name codes a string that many records repeat, and decodes it without allocating.
func (c *Codec) Name(v *string) {
	if !c.Decoding() {
		c.Text(v)
		return
	}
	const maxNames = 4096
	raw := c.View()
	if len(raw) == 0 {
		return
	}
	name, seen := c.names[string(raw)]
	if !seen {
		if len(c.names) == maxNames {
			clear(c.names)
		}
		name = string(raw)
		c.names[name] = name
	}
	*v = name
}

// Bytes codes a byte string.
func (c *Codec) Bytes(v *[]byte) {
	switch {
	case c.Decoding():
		*v = bytes.Clone(c.View())
	case len(*v) == 0:
		c.writeZero(msgpcode.Nil)
	default:
		c.wrote(c.enc.EncodeBytes(*v))
	}
}

// JSON codes a JSON value as its bytes.
func (c *Codec) JSON(v *json.RawMessage) { c.Bytes((*[]byte)(v)) }

// IDs codes a list of numbers as one byte string: the varint distance from each to the next.
func (c *Codec) IDs(v *[]int64) {
	var packed []byte
	var last int64
	for _, n := range *v {
		packed, last = binary.AppendVarint(packed, n-last), n
	}
	for c.Bytes(&packed); c.Decoding() && len(packed) > 0; {
		step, size := binary.Varint(packed)
		if size <= 0 {
			c.Fail(errors.New("a list of numbers is cut short"))
			return
		}
		last, packed = last+step, packed[size:]
		*v = append(*v, last)
	}
}

// AsJSON codes a small, rare value as JSON, or as nothing unless it is set.
func AsJSON[T any](c *Codec, v *T, isSet bool) {
	var text []byte
	var err error
	if isSet {
		text, err = json.Marshal(*v)
	}
	c.Bytes(&text)
	if c.Decoding() && len(text) > 0 {
		err = json.Unmarshal(text, v)
	}
	c.Fail(err)
}
