package store

import (
	"cmp"
	"iter"
	"math"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
)

// A Selection names events for a scan.
type Selection struct {
	First, Last int64
	Kinds       codec.Kinds
}

// From selects all events from the one numbered seq on.
func From(seq int64) Selection { return Selection{seq, math.MaxInt64, codec.AllKinds} }

// Entries yields the selected events in order, each valid until the next. It passes over
// the blocks that hold none of their kinds, and fails at a gap that pruning cannot have left.
func (r *Reader) Entries(want Selection) iter.Seq2[*codec.Entry, error] {
	return func(yield func(*codec.Entry, error) bool) {
		r.ExpectScan()
		emit := func(e *codec.Entry) bool {
			if e.Seq > want.Last {
				return false
			}
			if want.Kinds&codec.KindOf(e.Kind) == 0 {
				return true
			}
			r.count(e)
			return yield(e, nil)
		}
		inFile := want
		if len(r.pending.events) > 0 {
			inFile.Last = min(want.Last, r.pending.first-1)
		}
		more, err := r.scanFile(inFile, emit)
		if err != nil {
			yield(nil, err)
		}
		if !more {
			return
		}
		for e, err := range r.pending.entries(want.First) {
			if err != nil {
				yield(nil, err)
			} else if !emit(e) {
				return
			}
		}
	}
}

// scanFile emits the events of the blocks that can hold selected ones, and reports whether emit wants more.
func (r *Reader) scanFile(want Selection, emit func(*codec.Entry) bool) (more bool, _ error) {
	if want.First > want.Last {
		return true, nil
	}
	c, cursorErr := r.eventsCursor()
	x, extentErr := r.extent()
	if err := cmp.Or(cursorErr, extentErr); err != nil {
		return false, err
	}
	var spare *block.Block // A scan of all kinds is many short reads, each of which begins where the last one ended.
	if want.Kinds != codec.AllKinds {
		spare = spareBlocks.Get().(*block.Block)
		defer spareBlocks.Put(spare)
	}
	next, last := want.First, min(want.Last, x.Last)
	for c.Seek(codec.IntKey(max(next, 0))); c.Key != nil && next <= last; c.Step(1) {
		s, err := r.layout.Summary(c.Key, c.Value)
		if err := cmp.Or(err, x.missing(next, min(s.First-1, last))); err != nil {
			return false, err
		}
		r.prefetch(c.Value)
		if s.Last >= next && s.First <= last && s.Kinds&want.Kinds != 0 {
			b, err := r.log.blocks.unpack(r.layout, c.Key, c.Value, spare)
			if err != nil {
				return false, err
			}
			for i, _ := b.Find(next); i < len(b.Entries) && b.Entries[i].Seq <= last; i++ {
				if !x.erases(&b.Entries[i]) && !emit(&b.Entries[i]) {
					return false, nil
				}
			}
		}
		next = max(next, s.Last+1)
	}
	if next > last {
		return true, nil
	}
	err := cmp.Or(c.Err, x.missing(next, last))
	return err == nil, err
}
