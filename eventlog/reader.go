package eventlog

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"

	"go.etcd.io/bbolt"
)

// A Reader sees the log as one commit left it, tail and all. What it returns is a copy.
type Reader struct {
	pages      pages
	txid       int
	oldFormat  bool // its derived tables are laid out otherwise, and read as empty
	pending    *pending
	tables     map[Table]tree
	file       *os.File
	prefetcher prefetcher
	events     cursor
	records    cursor
	at         int64 // the Seq under that cursor, or 0
	key        [seqSize]byte
	codec      *Codec
	bytes      int
}

var decoders = sync.Pool{New: func() any { return new(Codec) }}

// Read calls f with a reader that is valid until f returns. Keep f short: while
// it runs, the file cannot reuse pages, and a writer that must remap it waits.
// A read that begins during a commit can rely only on the events before it.
func (l *Log) Read(f func(*Reader) error) error {
	p := l.pending.Load() // First, so that whatever has left it is in the file.
	codec := decoders.Get().(*Codec)
	defer decoders.Put(codec)
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			return f(&Reader{pages: pagesOf(tx, l.trust.Load()), txid: tx.ID(), oldFormat: l.format < Format, pending: p, file: l.file, codec: codec})
		})
	})
}

// BytesRead is the size of the events decoded so far, for bounding a page.
func (r *Reader) BytesRead() int { return r.bytes }

// Has reports whether the log holds the event numbered seq.
func (r *Reader) Has(seq int64) bool {
	value, err := r.find(seq)
	abortOn(err)
	return value != nil
}

func (r *Reader) eventsCursor() (cursor, error) {
	events, err := r.pages.part(eventsBucket, eventsTree)
	return cursor{pages: &r.pages, tree: events}, err
}

// find returns the value of the event numbered seq, or nil.
func (r *Reader) find(seq int64) (_ []byte, err error) {
	key := binary.BigEndian.AppendUint64(r.key[:0], uint64(seq))
	if r.pending.covers(seq) {
		if events := r.pending.from(seq); len(events) > 0 {
			return events[0][seqSize:], nil
		}
		return nil, nil
	}
	c := &r.events
	if c.tree.role != eventsTree {
		*c, err = r.eventsCursor()
		if err != nil {
			return nil, err
		}
	}
	// Neighbours are often read in turn, and a step costs far less than a search.
	if r.at != 0 && (seq == r.at+1 || seq == r.at-1) {
		c.step(int(seq - r.at))
	}
	r.at = seq
	if !bytes.Equal(c.key, key) && !c.seekNear(key) {
		r.at = 0
		return nil, c.err
	}
	return c.value, nil
}

// Event fills e with the event numbered seq, which must exist.
func (r *Reader) Event(seq int64, e *Event) error {
	value, err := r.find(seq)
	if value == nil {
		return cmp.Or(err, fmt.Errorf("%w: event %d is missing", ErrDamaged, seq))
	}
	return r.decodeEvent(r.key[:], value, e)
}

func (r *Reader) decodeEvent(key Key, value []byte, e *Event) error {
	r.bytes += len(value)
	r.prefetch(value)
	return r.codec.decodeEvent(key, value, e)
}

// Events yields the events from seq on, in order, and fails at a gap that pruning
// cannot have left. It reuses the event that it yields.
func (r *Reader) Events(seq int64) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		var e Event
		r.ExpectScan()
		emit := func(key, value []byte) bool {
			err := r.decodeEvent(key, value, &e)
			return yield(&e, err) && err == nil
		}
		if !r.pending.covers(seq) {
			if more, err := r.filedEvents(seq, emit); !more {
				if err != nil {
					yield(&e, err)
				}
				return
			}
		}
		for _, stored := range r.pending.from(seq) {
			if !emit(stored[:seqSize], stored[seqSize:]) {
				return
			}
		}
	}
}

// filedEvents emits the events from next on that are not pending.
func (r *Reader) filedEvents(next int64, emit func(key, value []byte) bool) (more bool, _ error) {
	c, err1 := r.eventsCursor()
	x, err2 := r.pages.extent()
	if err := cmp.Or(err1, err2); err != nil {
		return false, err
	}
	if next > x.last {
		return true, nil
	}
	c.seek(IntKey(next))
	if c.key != nil && Key(c.key).Int() < next {
		if checked(c.key, c.value) == nil { // Its real number may be one that is wanted.
			return false, badRecord(ErrDamaged, fmt.Sprint("event ", Key(c.key).Int()), errChecksum)
		}
		c.step(1)
	}
	for ; c.key != nil; c.step(1) {
		seq := Key(c.key).Int()
		if seq > next {
			if err := x.missing(next, min(seq-1, x.last)); err != nil {
				return false, err
			}
		}
		if r.pending.covers(seq) && checked(c.key, c.value) != nil {
			return true, nil
		}
		if !emit(c.key, c.value) {
			return false, nil
		}
		next = seq + 1
	}
	err := cmp.Or(c.err, x.missing(next, x.last))
	return err == nil, err
}

// Chain returns a job's events, oldest first, up to the one numbered last. It
// overwrites scratch, which may be nil.
func (r *Reader) Chain(last int64, scratch []Event) ([]Event, error) {
	chain := slices.Grow(scratch[:0], 3) // as many as most jobs have
	for seq := last; seq != 0; {
		chain = slices.Grow(chain, 1)[:len(chain)+1]
		e := &chain[len(chain)-1]
		if err := r.Event(seq, e); err != nil {
			return nil, err
		}
		if e.Prev >= seq {
			return nil, fmt.Errorf("%w: event %d follows the later event %d", ErrDamaged, seq, e.Prev)
		}
		seq = e.Prev
	}
	slices.Reverse(chain)
	return chain, nil
}
