package codec

// A Fielder is a [Codec] or [Columns].
type Fielder interface {
	// field codes b, and returns it or a view of what it decodes.
	field(b []byte) []byte
	Decoding() bool
	Fail(error)
}

func (c *Columns) field(b []byte) []byte { return c.Bytes(b) }

func (c *Codec) field(b []byte) []byte {
	if c.Decoding() {
		return c.View()
	}
	c.Bytes(&b)
	return b
}

// Nested codes a record that may be nil as one field, and returns it or the one that it decodes.
func Nested[T any, P interface {
	*T
	Record
}](c Fielder, r P) P {
	var array []byte
	var err error
	if r != nil {
		array, err = appendFields(make([]byte, 0, 32), r)
	}
	array = c.field(array)
	if len(array) > 0 && c.Decoding() {
		r = new(T)
		err = decodeFields(array, r)
	}
	if err != nil {
		c.Fail(err)
	}
	return r
}
