package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
)

// Columns packs a list of records, or unpacks one. It keeps the values of each field together,
// each as its difference from a guess, and so compresses far better than record by record.
// Every record must code the same fields, in the same order.
//
// Packed columns are one zstd frame. It holds the number of columns, and each one's length and bytes.
type Columns struct {
	columns  []column
	next     int
	raw      []byte
	decoding bool
	err      error
}

type column struct {
	data []byte
	at   int    // of the next byte to decode
	text string // a copy of data, once a text has been decoded from it
}

const maxColumns = 64

var errColumns = errors.New("its columns do not fit together")

// Reset readies c to encode a new list. A value must either always encode or always decode.
func (c *Columns) Reset() {
	for i := range c.columns {
		c.columns[i].data = c.columns[i].data[:0]
	}
	c.err = nil
}

// Pack appends the records that were encoded to dst.
func (c *Columns) Pack(dst []byte) ([]byte, error) {
	c.raw = binary.AppendUvarint(c.raw[:0], uint64(len(c.columns)))
	for _, column := range c.columns {
		c.raw = binary.AppendUvarint(c.raw, uint64(len(column.data)))
		c.raw = append(c.raw, column.data...)
	}
	dst, err := pack(dst, c.raw)
	return dst, cmp.Or(c.err, err)
}

// Unpack readies c to decode a list. It overwrites the bytes of the last.
func (c *Columns) Unpack(packed []byte) error {
	c.decoding, c.columns, c.next = true, c.columns[:0], 0
	c.raw, c.err = unpack(c.raw, packed)
	all := column{data: c.raw}
	count := c.uvarint(&all)
	for range min(count, maxColumns) {
		c.columns = append(c.columns, column{data: c.take(&all, c.uvarint(&all))})
	}
	if count == 0 || count > maxColumns || all.at != len(all.data) {
		c.Fail(errColumns)
	}
	return c.err
}

// Raw returns all the unpacked bytes.
func (c *Columns) Raw() []byte { return c.raw }

// Decoding reports whether fields are being filled and not written.
func (c *Columns) Decoding() bool { return c.decoding }

// More reports whether there is another record to decode.
func (c *Columns) More() bool { return c.err == nil && c.columns[0].at < len(c.columns[0].data) }

// MostRecords bounds the records that there are to decode.
func (c *Columns) MostRecords() int { return len(c.columns[0].data) }

// EndRecord follows a record's last field. It fails if the list was packed with other fields.
func (c *Columns) EndRecord() {
	if c.next != len(c.columns) {
		c.Fail(errColumns)
	}
	c.next = 0
}

// SkipRecord ends a record, other than the first, without its further fields.
func (c *Columns) SkipRecord() { c.next = 0 }

// Fail records the first error.
func (c *Columns) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Err returns that error.
func (c *Columns) Err() error { return c.err }

func (c *Columns) column() *column {
	if c.next == len(c.columns) {
		c.columns = append(c.columns, column{})
	}
	c.next++
	return &c.columns[c.next-1]
}

func (c *Columns) uvarint(from *column) uint64 {
	n, size := binary.Uvarint(from.data[from.at:])
	if size <= 0 {
		c.Fail(errColumns)
		return 0
	}
	from.at += size
	return n
}

func (c *Columns) take(from *column, size uint64) []byte {
	if size > uint64(len(from.data)-from.at) {
		c.Fail(errColumns)
		return nil
	}
	from.at += int(size)
	return from.data[from.at-int(size) : from.at : from.at]
}

// Int codes n, and returns it or the number that it decodes. The closer the guess, the less room it takes.
func (c *Columns) Int(n, guess int64) int64 {
	column := c.column()
	if !c.decoding {
		column.data = binary.AppendVarint(column.data, n-guess)
		return n
	}
	var zigzag uint64
	if column.at < len(column.data) && column.data[column.at] < 0x80 { // Most guesses are close.
		zigzag = uint64(column.data[column.at])
		column.at++
	} else {
		zigzag = c.uvarint(column)
	}
	return guess + (int64(zigzag>>1) ^ -int64(zigzag&1))
}

// Bytes codes b, and returns it or a part of [Columns.Raw].
func (c *Columns) Bytes(b []byte) []byte {
	size := c.Int(int64(len(b)), 0)
	column := c.column()
	if c.decoding {
		return c.take(column, uint64(size))
	}
	column.data = append(column.data, b...)
	return b
}

// Text is [Columns.Bytes] for a string. The texts that it decodes from one column share their memory.
func (c *Columns) Text(s string) string {
	size := c.Int(int64(len(s)), 0)
	column := c.column()
	if !c.decoding {
		column.data = append(column.data, s...)
		return s
	}
	if size == 0 {
		return ""
	}
	if column.text == "" {
		column.text = string(column.data)
	}
	start := column.at
	return column.text[start : start+len(c.take(column, uint64(size)))]
}
