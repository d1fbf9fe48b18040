package block

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// bbolt puts at least two records in a leaf, and rounds its size up to whole pages. So
// blocks are cut to fill half a page, which also keeps one quick to read and cheap to lose.
const (
	fullSize = (bolt.PageSize-bolt.PageHeadSize)/2 - bolt.ElementSize // of a key and its value
	// maxWeight bounds the unpacked size of a block, unless it holds a single event.
	maxWeight = 64 << 10
)

// HasRoom reports whether a block should be packed again with the events that follow it.
func HasRoom(s Summary, value []byte) bool { return len(value) < fullSize*7/8 && s.Count < maxEvents }

// A Packer cuts events into blocks. It learns from each how much the next can take.
type Packer struct {
	waiting []codec.Entry
	weight  int // of those
	budget  int // the weight that should fill a block
	spare   int // the bytes that the last block left of its half, which are negative if it took more
	columns codec.Columns
	scratch []byte
	blocks  [][]byte
	err     error
}

func weightOf(e *codec.Entry) int { return len(e.Body) + 8 }

// Add takes an event that follows all those since the last flush. Its body must not change until the next.
func (p *Packer) Add(e *codec.Entry) {
	p.budget = cmp.Or(p.budget, 4*fullSize)
	for len(p.waiting) > 0 && (p.weight+weightOf(e) > p.budget || len(p.waiting) == maxEvents) {
		p.cut()
	}
	p.waiting = append(p.waiting, *e)
	p.weight += weightOf(e)
}

// AddBlock takes one that another packer has made.
func (p *Packer) AddBlock(stored []byte) {
	p.Flush()
	p.blocks = append(p.blocks, stored)
}

// Flush ends the last block, however small it is.
func (p *Packer) Flush() {
	for len(p.waiting) > 0 {
		p.cut()
	}
}

// Take returns the key and value of each block since its last call.
func (p *Packer) Take() ([][]byte, error) {
	p.Flush()
	blocks, err := p.blocks, p.err
	p.blocks, p.err = nil, nil
	if cap(p.scratch) > maxWeight { // A large event has grown the buffers.
		p.columns, p.scratch = codec.Columns{}, nil
	}
	return blocks, err
}

// cut makes a block of as many of the first events as fit, and at least one.
func (p *Packer) cut() {
	n, weight := len(p.waiting), p.weight
	room := fullSize + min(p.spare, fullSize/8) // Any two neighbours fit in a page.
	for {
		var err error
		p.scratch, err = encode(&p.columns, p.scratch, p.waiting[:n])
		p.err = cmp.Or(p.err, err)
		fitting := func(room int) int { return weight * room / max(len(p.scratch), 1) * 15 / 16 }
		if n > 1 && weight > p.budget/2 {
			p.budget = min(max((3*p.budget+fitting(fullSize))/4, fullSize), maxWeight)
		}
		if n == 1 || len(p.scratch) <= room {
			break
		}
		for most := fitting(room); n > 1 && weight > most; n-- {
			weight -= weightOf(&p.waiting[n-1])
		}
	}
	p.blocks = append(p.blocks, bytes.Clone(p.scratch))
	p.spare = max(fullSize-len(p.scratch), -fullSize/8)
	p.waiting = slices.Delete(p.waiting, 0, n)
	p.weight -= weight
}
