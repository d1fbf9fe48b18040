package codec

import "encoding/binary"

// A Table holds records derived from the events. All tables together can be
// deleted and built again.
type Table string

// A Key names a record in a table. Keys sort bytewise.
type Key []byte

// IntKey is the key of a number that is not negative.
func IntKey(n int64) Key { return binary.BigEndian.AppendUint64(make(Key, 0, SeqSize), uint64(n)) }

// Int is the number in a key made by [IntKey].
func (k Key) Int() int64 {
	if len(k) != SeqSize {
		return -1 // Only damage does this, and the checksum will say so.
	}
	return int64(binary.BigEndian.Uint64(k))
}
