package store

import (
	"cmp"

	"github.com/rewindq/rewindq/internal/codec"
)

// A Batch collects the changes of one commit, already encoded.
type Batch struct {
	events     codec.Run
	newestKind int // the highest code appended
	erased     []int64
	records    []byte // the keys and values of tables
	tables     edits
	err        error // of the first encoding that failed
}

// Append adds the log's next event, which encode appends to dst. Kind is the code of its kind.
func (b *Batch) Append(kind int, encode func(dst []byte) ([]byte, error)) {
	var err error
	b.events, err = b.events.Append(encode)
	b.err = cmp.Or(b.err, err)
	b.newestKind = max(b.newestKind, kind)
}

// Run returns the events that the batch adds. They are valid until it changes.
func (b *Batch) Run() codec.Run { return b.events }

// Erase removes an event from the log.
func (b *Batch) Erase(seq int64) { b.erased = append(b.erased, seq) }

// Put sets a record of a table.
func (b *Batch) Put(table codec.Table, key codec.Key, r codec.Record) {
	start := len(b.records)
	var err error
	b.records, err = table.Append(b.records, key, r)
	b.err = cmp.Or(b.err, err)
	b.tables.of(table).add(change{start, start + len(key), len(b.records)})
}

// Delete removes a record of a table, if it is there.
func (b *Batch) Delete(table codec.Table, key codec.Key) {
	start := len(b.records)
	b.records = append(b.records, key...)
	b.tables.of(table).add(change{start, len(b.records), len(b.records)})
}

// Drop empties a table before the batch's other changes.
func (b *Batch) Drop(table codec.Table) { b.tables.of(table).dropped = true }

// Scatter says that the batch's keys fall all over a table, whose pages then keep room for more.
func (b *Batch) Scatter(table codec.Table) { b.tables.of(table).scattered = true }

// Size is the number of bytes collected.
func (b *Batch) Size() int { return len(b.events) + len(b.records) + codec.SeqSize*len(b.erased) }

// Reset empties the batch. It keeps the memory of its events unless that has grown large.
func (b *Batch) Reset() {
	const maxKept = 16 << 20
	if cap(b.events) > maxKept {
		b.events = nil
	}
	*b = Batch{events: b.events[:0]} // A move into the file may still be using the rest.
}
