package store

import (
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/format1"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// Format is the version of the file's layout that this release writes.
const Format = 2

// A Reading is how the events and the tail of one format are read.
type Reading struct {
	block.Layout
	TailImage func(file []byte) wal.Image
}

// Readings has one for each format that was ever released, by its number.
var Readings = map[int]Reading{
	1:      {format1.Layout{}, format1.TailImage},
	Format: {block.Packed{}, wal.ImageOf},
}
