package eventlog

import (
	"encoding/binary"
	"slices"
)

// A Table holds records derived from the events. All tables together can be
// deleted and built again.
type Table string

// A Key names a record in a table. Keys sort bytewise.
type Key []byte

// IntKey is the key of a number that is not negative.
func IntKey(n int64) Key { return binary.BigEndian.AppendUint64(make(Key, 0, seqSize), uint64(n)) }

// Int is the number in a key made by [IntKey].
func (k Key) Int() int64 {
	if len(k) != seqSize {
		return -1 // Only damage does this, and the checksum will say so.
	}
	return int64(binary.BigEndian.Uint64(k))
}

// A Batch collects the changes of one commit, already encoded.
type Batch struct {
	events     Codec // its output is a Run
	newestKind int   // the highest code appended
	erased     []int64
	records    Codec // its output holds the keys and values of tables
	tables     edits
}

// Append adds the log's next event.
func (b *Batch) Append(e *Event) {
	c := &b.events
	start := len(c.out) + lengthSize
	c.out = binary.BigEndian.AppendUint64(append(c.out, 0, 0, 0, 0), uint64(e.Seq))
	c.encodeValue(start, (*record)(e))
	binary.BigEndian.PutUint32(c.out[start-lengthSize:], uint32(len(c.out)-start))
	b.newestKind = max(b.newestKind, slices.Index(kinds, e.Kind))
}

// Erase removes an event from the log.
func (b *Batch) Erase(seq int64) { b.erased = append(b.erased, seq) }

// Put sets a record of a table.
func (b *Batch) Put(table Table, key Key, r Record) {
	c := &b.records
	start := len(c.out)
	c.out = append(c.out, key...)
	c.encodeValue(start, r)
	sum := c.out[len(c.out)-checksumSize:]
	binary.BigEndian.PutUint32(sum, binary.BigEndian.Uint32(sum)^table.salt())
	b.tables.of(table).add(change{start, start + len(key), len(c.out)})
}

// Delete removes a record of a table, if it is there.
func (b *Batch) Delete(table Table, key Key) {
	c := &b.records
	start := len(c.out)
	c.out = append(c.out, key...)
	b.tables.of(table).add(change{start, len(c.out), len(c.out)})
}

// Drop empties a table before the batch's other changes.
func (b *Batch) Drop(table Table) { b.tables.of(table).dropped = true }

// Scatter says that the batch's keys fall all over a table, whose pages then keep room for more.
func (b *Batch) Scatter(table Table) { b.tables.of(table).scattered = true }

// Size is the number of bytes collected.
func (b *Batch) Size() int { return len(b.events.out) + len(b.records.out) + seqSize*len(b.erased) }

// Reset empties the batch. It keeps the memory of its events unless that has grown large.
func (b *Batch) Reset() {
	const maxKept = 16 << 20
	if cap(b.events.out) > maxKept {
		b.events.out = nil
	}
	b.events.out, b.events.err, b.newestKind, b.erased = b.events.out[:0], nil, 0, nil
	b.records.out, b.records.err, b.tables = nil, nil, nil // A move into the file may still be using these.
}
