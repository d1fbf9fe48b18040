package store

import (
	"iter"

	"github.com/rewindq/rewindq/internal/codec"
)

// pending is what has been acknowledged and may not be in bbolt yet. Readers lay
// it over the file. A value does not change once it is published.
type pending struct {
	first  int64    // the Seq of events[0]
	events [][]byte // each is a key and then a value
	tables edits    // of the latest move
}

// with returns p followed by the events of run, which it keeps.
func (p *pending) with(run codec.Run) *pending {
	next := *p
	if len(next.events) == 0 {
		next.first = run.First()
	}
	for stored, rest := run.Cut(); stored != nil; stored, rest = rest.Cut() {
		next.events = append(next.events, stored)
	}
	return &next
}

// without returns what is left of p once its tables and its first n events are in bbolt.
func (p *pending) without(n int) *pending {
	return &pending{first: p.first + int64(n), events: append(make([][]byte, 0, len(p.events)+len(p.events)/4), p.events[n:]...)}
}

// from returns the events numbered seq or higher.
func (p *pending) from(seq int64) [][]byte {
	return p.events[min(max(seq-p.first, 0), int64(len(p.events))):]
}

// covers reports whether p, and not the file, is to be asked for the event numbered seq.
func (p *pending) covers(seq int64) bool { return len(p.events) > 0 && seq >= p.first }

// entries yields the events numbered seq or higher. It reuses the entry that it yields.
func (p *pending) entries(seq int64) iter.Seq2[*codec.Entry, error] {
	return func(yield func(*codec.Entry, error) bool) {
		var e codec.Entry
		for _, stored := range p.from(seq) {
			if err := e.Parse(stored); !yield(&e, err) || err != nil {
				return
			}
		}
	}
}
