package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"os"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// A Reader sees the log as one commit left it, tail and all.
type Reader struct {
	pages      bolt.Pages
	txid       int
	oldFormat  bool // its derived tables are laid out otherwise, and read as empty
	pending    *pending
	tables     map[codec.Table]bolt.Tree
	file       *os.File
	prefetcher prefetcher
	events     bolt.Cursor
	records    bolt.Cursor
	at         int64 // the Seq under that cursor, or 0
	key        [codec.SeqSize]byte
	bytes      int
}

// Read calls f with a reader that is valid until f returns. Keep f short: while
// it runs, the file cannot reuse pages, and a writer that must remap it waits.
// A read that begins during a commit can rely only on the events before it.
func (l *File) Read(f func(*Reader) error) error {
	p := l.pending.Load() // First, so that whatever has left it is in the file.
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			r := &Reader{pages: bolt.Of(tx, l.checked.Load()), txid: tx.ID(), oldFormat: l.format < Format, pending: p, file: l.file}
			r.records = r.pages.NewCursor(bolt.Tree{})
			return f(r)
		})
	})
}

// FileSize is the length of the file, free space included.
func (r *Reader) FileSize() (int64, error) {
	info, err := r.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// BytesRead is the size of the events read so far, for bounding a page.
func (r *Reader) BytesRead() int { return r.bytes }

// Has reports whether the log holds the event numbered seq.
func (r *Reader) Has(seq int64) bool {
	value, err := r.find(seq)
	abortOn(err)
	return value != nil
}

func (r *Reader) eventsCursor() (bolt.Cursor, error) {
	events, err := r.pages.Part(bolt.EventsBucket, bolt.EventsTree)
	return r.pages.NewCursor(events), err
}

// find returns the key and value of the event numbered seq, or nil.
func (r *Reader) find(seq int64) (_ []byte, err error) {
	key := binary.BigEndian.AppendUint64(r.key[:0], uint64(seq))
	if r.pending.covers(seq) {
		if events := r.pending.from(seq); len(events) > 0 {
			return events[0], nil
		}
		return nil, nil
	}
	c := &r.events
	if c.Tree.Role != bolt.EventsTree {
		*c, err = r.eventsCursor()
		if err != nil {
			return nil, err
		}
	}
	// Neighbours are often read in turn, and a step costs far less than a search.
	if r.at != 0 && (seq == r.at+1 || seq == r.at-1) {
		c.Step(int(seq - r.at))
	}
	r.at = seq
	if !bytes.Equal(c.Key, key) && !c.SeekNear(key) {
		r.at = 0
		return nil, c.Err
	}
	return c.Record(), nil
}

// Record returns the key and value of the event numbered seq, which must exist. They are valid as long as the reader.
func (r *Reader) Record(seq int64) ([]byte, error) {
	stored, err := r.find(seq)
	if stored == nil {
		return nil, cmp.Or(err, fmt.Errorf("%w: event %d is missing", errs.ErrDamaged, seq))
	}
	r.count(stored)
	return stored, nil
}

func (r *Reader) count(stored []byte) {
	r.bytes += len(stored)
	r.prefetch(stored)
}

// Records yields the events from seq on, in order, as [Reader.Record] returns them.
// It fails at a gap that pruning cannot have left.
func (r *Reader) Records(seq int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		r.ExpectScan()
		emit := func(stored []byte) bool {
			r.count(stored)
			return yield(stored, nil)
		}
		if !r.pending.covers(seq) {
			more, err := r.storedEvents(seq, emit)
			if err != nil {
				yield(nil, err)
			}
			if !more {
				return
			}
		}
		for _, stored := range r.pending.from(seq) {
			if !emit(stored) {
				return
			}
		}
	}
}

// storedEvents emits the events from next on that are not pending.
func (r *Reader) storedEvents(next int64, emit func(stored []byte) bool) (more bool, _ error) {
	c, err1 := r.eventsCursor()
	x, err2 := readExtent(&r.pages)
	if err := cmp.Or(err1, err2); err != nil {
		return false, err
	}
	if next > x.Last {
		return true, nil
	}
	c.Seek(codec.IntKey(next))
	if c.Key != nil && codec.Key(c.Key).Int() < next {
		if codec.NoTable.Checked(c.Key, c.Value) == nil { // Its real number may be one that is wanted.
			return false, errs.BadRecord(errs.ErrDamaged, fmt.Sprint("event ", codec.Key(c.Key).Int()), codec.ErrChecksum)
		}
		c.Step(1)
	}
	for ; c.Key != nil; c.Step(1) {
		seq := codec.Key(c.Key).Int()
		if seq > next {
			if err := x.missing(next, min(seq-1, x.Last)); err != nil {
				return false, err
			}
		}
		if r.pending.covers(seq) && codec.NoTable.Checked(c.Key, c.Value) != nil {
			return true, nil
		}
		if !emit(c.Record()) {
			return false, nil
		}
		next = seq + 1
	}
	err := cmp.Or(c.Err, x.missing(next, x.Last))
	return err == nil, err
}
