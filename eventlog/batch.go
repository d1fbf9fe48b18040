package eventlog

import (
	"encoding/binary"
	"slices"
)

// A Table holds records derived from the events. All tables together can be
// deleted and built again.
type Table string

// eventTable stands for the log itself, which is not derived.
const eventTable Table = ""

// A Key names a record in a table. Keys sort bytewise.
type Key []byte

// IntKey is the key of a number that is not negative.
func IntKey(n int64) Key { return binary.BigEndian.AppendUint64(make(Key, 0, 8), uint64(n)) }

// Int is the number in a key made by [IntKey].
func (k Key) Int() int64 {
	if len(k) != 8 {
		return -1 // Only damage does this, and the checksum will say so.
	}
	return int64(binary.BigEndian.Uint64(k))
}

// A Batch collects the changes of one commit, already encoded. Within a table,
// give it keys in order: bbolt takes quadratic time over unsorted ones.
type Batch struct {
	codec      Codec
	changes    []change
	scattered  []Table
	dropped    []Table
	newestKind int // the highest code appended
}

// A change is a key and then a value in the batch's buffer. No value deletes.
type change struct {
	table           Table
	key, value, end int
}

// Append adds an event to the log.
func (b *Batch) Append(e *Event) {
	b.Put(eventTable, IntKey(e.Seq), (*record)(e))
	b.newestKind = max(b.newestKind, slices.Index(kinds, e.Kind))
}

// Erase removes an event from the log.
func (b *Batch) Erase(seq int64) { b.Delete(eventTable, IntKey(seq)) }

// Put sets a record of a table.
func (b *Batch) Put(table Table, key Key, r Record) {
	b.Delete(table, key)
	b.codec.encode(r)
	added, out := &b.changes[len(b.changes)-1], b.codec.out
	b.codec.out = binary.BigEndian.AppendUint32(out, checksum(out[added.key:added.value], out[added.value:]))
	added.end = b.Size()
}

// Delete removes a record of a table, if it is there.
func (b *Batch) Delete(table Table, key Key) {
	start := b.Size()
	b.codec.out = append(b.codec.out, key...)
	b.changes = append(b.changes, change{table, start, b.Size(), b.Size()})
}

// Drop empties a table before the batch's other changes.
func (b *Batch) Drop(table Table) { b.dropped = append(b.dropped, table) }

// Scatter says that the batch's keys fall all over a table, whose pages then keep room for more.
func (b *Batch) Scatter(table Table) { b.scattered = append(b.scattered, table) }

// Size is the number of bytes collected.
func (b *Batch) Size() int { return len(b.codec.out) }

// Reset empties the batch. It keeps its memory unless that has grown large.
func (b *Batch) Reset() {
	const maxKept = 16 << 20
	if cap(b.codec.out) > maxKept {
		b.codec.out, b.changes = nil, nil
	}
	b.codec.out = b.codec.out[:0]
	b.codec.err, b.changes, b.dropped, b.scattered, b.newestKind = nil, b.changes[:0], nil, nil, 0
}
