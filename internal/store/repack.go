package store

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// sweepBytes bounds the work of one commit's sweep, in bytes unpacked. A block that is not unpacked counts as visitBytes.
const (
	sweepBytes = 4 << 20
	visitBytes = 1 << 10
)

// A repack is one commit's change to the blocks. It takes old blocks apart, and packs their events anew.
type repack struct {
	*Extent
	cursor bolt.Cursor
	packer *block.Packer
	taken  []int64 // the keys of the old blocks
}

// writeEvents appends the events of p and then b, and sweeps if b asks for that.
func writeEvents(tx *bbolt.Tx, ps *bolt.Pages, packer *block.Packer, x *Extent, p *pending, b *Batch) error {
	tree, err := ps.Part(bolt.EventsBucket, bolt.EventsTree)
	if err != nil {
		return err
	}
	_, _ = packer.Take() // A commit that panicked has left its events there.
	r := repack{Extent: x, cursor: ps.NewCursor(tree), packer: packer}
	err = cmp.Or(r.erase(b.erasures), r.append(p, b))
	if err == nil && b.sweeps && len(x.Erasures) > 0 {
		err = r.sweep()
	}
	blocks, packErr := packer.Take()
	if err := cmp.Or(err, packErr); err != nil {
		return err
	}
	return r.write(tx.Bucket(bolt.EventsBucket), blocks)
}

func (r *repack) erase(erasures []Erasure) error {
	for _, x := range erasures {
		r.Erasures = append(r.Erasures, x)
		r.Horizon = max(r.Horizon, x.Last+1)
	}
	if len(r.Erasures) > maxErasures {
		return fmt.Errorf("%d prunes are unfinished; `rewindq compact` finishes them", len(r.Erasures))
	}
	return nil
}

// append fills the last block before it begins another, so a quiet queue's blocks are as full as a busy one's.
func (r *repack) append(p *pending, b *Batch) error {
	if len(b.events)+len(b.packed)+len(p.from(r.Last+1)) == 0 {
		return nil
	}
	r.cursor.Last()
	r.takeIfRoom(r.cursor.Key, r.cursor.Value)
	defer r.packer.Flush()
	return cmp.Or(r.cursor.Err, r.appendEntries(p.entries(r.Last+1)), r.appendBlocks(b.packed), r.appendEntries(b.events.Entries()))
}

func (r *repack) appendEntries(entries iter.Seq2[*codec.Entry, error]) error {
	for e, err := range entries {
		if err != nil {
			return err
		}
		if r.add(e.Seq, e.Seq) {
			r.keep(e)
		}
	}
	return nil
}

func (r *repack) appendBlocks(blocks [][]byte) error {
	for _, stored := range blocks {
		s, err := block.Packed{}.Summary(stored[:codec.SeqSize], stored[codec.SeqSize:])
		if err != nil {
			return err
		}
		r.add(s.First, s.Last)
		r.Count += s.Count
		r.packer.AddBlock(stored)
	}
	return nil
}

func (r *repack) keep(e *codec.Entry) {
	if !r.erases(e) {
		r.packer.Add(e)
		r.Count++
	}
}

// take has an old block deleted, and its events packed again.
func (r *repack) take(s block.Summary, entries []codec.Entry) {
	r.taken = append(r.taken, s.First)
	r.Count -= s.Count
	for i := range entries {
		r.keep(&entries[i])
	}
}

// takeIfRoom accepts a nil key. It leaves a damaged block as it is, for whoever reads it to report.
func (r *repack) takeIfRoom(key codec.Key, value []byte) {
	var b block.Block
	s, err := block.Packed{}.Summary(key, value)
	if err == nil && block.HasRoom(s, value) && (block.Packed{}).Unpack(key, value, &b) == nil {
		r.take(s, b.Entries)
	}
}

// sweep goes on with the oldest erasure. What is left of neighbouring blocks is packed together.
func (r *repack) sweep() error {
	x, c := &r.Erasures[0], &r.cursor
	end := x.Last + 1
	if len(r.taken) > 0 {
		end = min(end, r.taken[0]) // The append has swept the last block.
	}
	c.Seek(codec.IntKey(x.First - 1))
	var keyBefore, valueBefore []byte // of a block that stays so far
	for budget := sweepBytes; c.Key != nil && codec.Key(c.Key).Int() < end; c.Step(1) {
		if budget <= 0 {
			x.First = codec.Key(c.Key).Int()
			return nil
		}
		s, b, touched := r.examine(x, c.Key, c.Value)
		budget -= visitBytes + b.Size()
		if touched {
			r.takeIfRoom(keyBefore, valueBefore)
			r.take(s, b.Entries)
			keyBefore, valueBefore = nil, nil
		} else {
			r.packer.Flush()
			keyBefore, valueBefore = c.Key, c.Value
		}
	}
	r.Erasures = r.Erasures[1:]
	return c.Err
}

// examine reports whether a block holds erased events. It is not unpacked if it holds no others.
func (r *repack) examine(x *Erasure, key codec.Key, value []byte) (s block.Summary, b block.Block, touched bool) {
	s, err := block.Packed{}.Summary(key, value)
	switch {
	case err != nil || !x.mayTouch(&s):
		return s, b, false
	case x.Jobs.HasAll(s.MinJob, s.MaxJob):
		return s, b, true
	}
	err = block.Packed{}.Unpack(key, value, &b)
	return s, b, err == nil && slices.ContainsFunc(b.Entries, func(e codec.Entry) bool { return x.covers(&e) })
}

func (r *repack) write(bucket *bbolt.Bucket, blocks [][]byte) error {
	slices.SortFunc(blocks, bytes.Compare)
	slices.Sort(r.taken)
	deleted := slices.DeleteFunc(r.taken, func(first int64) bool {
		_, replaced := slices.BinarySearchFunc(blocks, first, func(stored []byte, first int64) int {
			return cmp.Compare(codec.Key(stored[:codec.SeqSize]).Int(), first)
		})
		return replaced
	})
	if err := precheckBlocks(&r.cursor, deleted); err != nil {
		return err
	}
	bucket.FillPercent = 1                           // Its keys rise, so the default would leave pages half empty.
	for _, first := range slices.Backward(deleted) { // Deleting a page's last key shifts no others.
		if err := bucket.Delete(codec.IntKey(first)); err != nil {
			return err
		}
	}
	for _, stored := range blocks {
		if err := bucket.Put(stored[:codec.SeqSize], stored[codec.SeqSize:]); err != nil {
			return err
		}
	}
	return nil
}
