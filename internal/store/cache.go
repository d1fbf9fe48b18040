package store

import (
	"sync"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
)

const (
	cachedBlocks = 128
	// maxCachedSize keeps the cache small, though a block with one event can be large.
	maxCachedSize = 256 << 10
)

// A blockCache holds the blocks that were read last, unpacked. Neighbouring events are mostly
// read soon after one another, by different readers. It is safe for concurrent use.
type blockCache [cachedBlocks]struct {
	atomic.Pointer[cachedBlock]
	missed atomic.Int64 // the key of the last block that was not here
}

var spareBlocks = sync.Pool{New: func() any { return new(block.Block) }}

type cachedBlock struct {
	block.Block
	version blockVersion
}

// A blockVersion tells a block from what replaces it under the same key.
type blockVersion struct {
	first    int64
	size     int
	checksum [codec.ChecksumSize]byte
}

// unpack returns a block that never changes, or else spare. Given one, it keeps
// a block only when it is read again, so that reads in random order leave no garbage.
func (c *blockCache) unpack(layout block.Layout, key codec.Key, value []byte, spare *block.Block) (*block.Block, error) {
	version := blockVersion{first: key.Int(), size: len(value)}
	copy(version.checksum[:], value[max(len(value)-codec.ChecksumSize, 0):])
	slot := &c[codec.Checksum(key, nil)%cachedBlocks]
	if b := slot.Load(); b != nil && b.version == version {
		return &b.Block, nil
	}
	if spare != nil && slot.missed.Swap(version.first) != version.first {
		return spare, layout.Unpack(key, value, spare)
	}
	b := &cachedBlock{version: version}
	if err := layout.Unpack(key, value, &b.Block); err != nil {
		return nil, err
	}
	if b.Size() <= maxCachedSize {
		slot.Store(b)
	}
	return &b.Block, nil
}

func (c *blockCache) clear() {
	for i := range c {
		c[i].Store(nil)
	}
}
