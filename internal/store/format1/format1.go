// Package format1 reads what format 1 laid out otherwise than the current format does.
// It kept each event in a record of its own, and its tail's sectors had no checksums.
// Its derived tables are never read.
package format1

import (
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// Layout presents each of format 1's events as a block of one.
type Layout struct{}

// Summary implements [block.Layout].
func (l Layout) Summary(key codec.Key, value []byte) (block.Summary, error) {
	var b block.Block
	err := l.Unpack(key, value, &b)
	return block.Summarize(b.Entries), err
}

// Text implements [block.Layout].
func (l Layout) Text(key codec.Key, value []byte, into *block.Block) ([]byte, error) {
	err := l.Unpack(key, value, into)
	return into.Entries[0].Body, err
}

// Unpack implements [block.Layout].
func (Layout) Unpack(key codec.Key, value []byte, into *block.Block) error {
	into.Entries = append(into.Entries[:0], codec.Entry{})
	return into.Entries[0].Parse(slices.Concat(key, value))
}

// TailImage takes the bytes of a tail file.
func TailImage(file []byte) wal.Image { return wal.Image{Data: file, BlockData: wal.BlockSize} }
