package store

import (
	"cmp"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
)

// A Batch collects the changes of one commit, already encoded.
type Batch struct {
	// PacksEarly has a large batch pack its events as they come, which saves most of
	// their memory. They must have no gaps, and [Batch.Run] is then of no use.
	PacksEarly bool

	packed     [][]byte  // blocks of the first events
	packedSize int       // of those events, before they were packed
	events     codec.Run // the others
	newestKind int       // the highest code appended
	erasures   []Erasure
	sweeps     bool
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
	if len(b.events) > packAfter && b.PacksEarly {
		b.pack()
	}
}

const packAfter = 12 << 20

func (b *Batch) pack() {
	var packer block.Packer
	for e, err := range b.events.Entries() {
		if err != nil {
			b.err = cmp.Or(b.err, err)
			break
		}
		packer.Add(e)
	}
	blocks, err := packer.Take()
	b.err = cmp.Or(b.err, err)
	b.packed = append(b.packed, blocks...)
	b.packedSize += len(b.events)
	b.events = b.events[:0]
}

// Run returns the events that the batch adds. They are valid until it changes.
func (b *Batch) Run() codec.Run { return b.events }

// Erase takes events out of the log, and begins to sweep them.
func (b *Batch) Erase(x Erasure) {
	b.erasures = append(b.erasures, x)
	b.Sweep()
}

// Sweep has the commit rewrite some of the blocks that hold erased events.
func (b *Batch) Sweep() { b.sweeps = true }

// Sweeps reports whether it does.
func (b *Batch) Sweeps() bool { return b.sweeps }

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
func (b *Batch) Size() int { return b.packedSize + len(b.events) + len(b.records) }

// Empty reports whether committing the batch would change nothing.
func (b *Batch) Empty() bool { return b.Size() == 0 && !b.sweeps }

// Reset empties the batch. It keeps the memory of its events unless that has grown large.
func (b *Batch) Reset() {
	const maxKept = 16 << 20
	if cap(b.events) > maxKept {
		b.events = nil
	}
	*b = Batch{PacksEarly: b.PacksEarly, events: b.events[:0]} // A move into the file may still be using the rest.
}
