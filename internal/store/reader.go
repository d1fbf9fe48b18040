package store

import (
	"cmp"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/bolt"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// A Reader sees the log as one commit left it, tail and all.
type Reader struct {
	log        *File
	layout     block.Layout
	pages      bolt.Pages
	txid       int
	pending    *pending
	tables     map[codec.Table]bolt.Tree
	prefetcher prefetcher
	stored     *Extent // nil until it is needed
	events     bolt.Cursor
	records    bolt.Cursor
	block      *block.Block // the last that an event was read from
	entry      codec.Entry  // the last that was read from the tail
	spare      *block.Block // nil until it is needed
	bytes      int
}

// Read calls f with a reader that is valid until f returns. Keep f short: while
// it runs, the file cannot reuse pages, and a writer that must remap it waits.
// A read that begins during a commit can rely only on the events before it.
func (l *File) Read(f func(*Reader) error) error {
	p := l.pending.Load() // First, so that whatever has left it is in the file.
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			r := &Reader{log: l, layout: Readings[l.format].Layout, pages: bolt.Of(tx, l.checked.Load()), txid: tx.ID(), pending: p}
			r.records = r.pages.NewCursor(bolt.Tree{})
			err := f(r)
			if r.spare != nil {
				spareBlocks.Put(r.spare)
			}
			return err
		})
	})
}

// FileSize is the length of the file, free space included.
func (r *Reader) FileSize() (int64, error) {
	info, err := r.log.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// BytesRead is roughly the size of the events read so far, for bounding a page.
func (r *Reader) BytesRead() int { return r.bytes }

func (r *Reader) count(e *codec.Entry) { r.bytes += wal.MinEventSize + len(e.Body) }

func (r *Reader) extent() (*Extent, error) {
	if r.stored == nil {
		x, err := readExtent(&r.pages)
		if err != nil {
			return &x, err
		}
		r.stored = &x
	}
	return r.stored, nil
}

func (r *Reader) eventsCursor() (bolt.Cursor, error) {
	events, err := r.pages.Part(bolt.EventsBucket, bolt.EventsTree)
	return r.pages.NewCursor(events), err
}

// seek moves the reader's cursor to the block that would hold the event numbered seq. Its key is nil if there is none.
func (r *Reader) seek(seq int64) (c *bolt.Cursor, err error) {
	c = &r.events
	if c.Tree.Role != bolt.EventsTree {
		*c, err = r.eventsCursor()
		if err != nil {
			return c, err
		}
	}
	c.SeekNear(codec.IntKey(seq))
	r.prefetch(c.Value)
	return c, c.Err
}

// Has reports whether the log holds the event numbered seq.
func (r *Reader) Has(seq int64) bool {
	e, err := r.find(seq)
	abortOn(err)
	return e != nil
}

// Entry returns the event numbered seq, which must exist. It is valid until the next call, and must not be changed.
func (r *Reader) Entry(seq int64) (*codec.Entry, error) {
	e, err := r.find(seq)
	if e == nil || err != nil {
		return nil, cmp.Or(err, errMissing(seq))
	}
	r.count(e)
	return e, nil
}

// ErrMissing is [errs.ErrDamaged] for an event that the log does not hold.
var ErrMissing = fmt.Errorf("%w", errs.ErrDamaged)

func errMissing(seq int64) error { return fmt.Errorf("%w: event %d is missing", ErrMissing, seq) }

// find returns nil if the log lacks the event.
func (r *Reader) find(seq int64) (*codec.Entry, error) {
	if r.pending.covers(seq) {
		if events := r.pending.from(seq); len(events) > 0 {
			return &r.entry, r.entry.Parse(events[0])
		}
		return nil, nil
	}
	x, err := r.extent()
	if err != nil {
		return nil, err
	}
	if b := r.block; b == nil || seq < b.Entries[0].Seq || seq > b.Entries[len(b.Entries)-1].Seq {
		c, err := r.seek(seq)
		if c.Key == nil || err != nil {
			return nil, err
		}
		b, err = r.log.blocks.unpack(r.layout, c.Key, c.Value, r.spareBlock())
		if err != nil {
			return nil, err
		}
		r.block = b
	}
	if i, found := r.block.Find(seq); found && !x.erases(&r.block.Entries[i]) {
		return &r.block.Entries[i], nil
	}
	return nil, nil
}

// spareBlock returns one to overwrite.
func (r *Reader) spareBlock() *block.Block {
	if r.spare == nil {
		r.spare = spareBlocks.Get().(*block.Block)
	}
	if r.block == r.spare {
		r.block = nil
	}
	return r.spare
}

// Text returns bytes among which are the fields of the events from first to last, one of which is numbered seq.
// That is much quicker than reading those events. The bytes are valid until the next call, and must not be changed.
func (r *Reader) Text(seq int64) (text []byte, first, last int64, _ error) {
	if r.pending.covers(seq) {
		e, err := r.Entry(seq)
		if err != nil {
			return nil, 0, 0, err
		}
		return e.Body, seq, seq, nil
	}
	c, err := r.seek(seq)
	if c.Key == nil || err != nil {
		return nil, 0, 0, cmp.Or(err, errMissing(seq))
	}
	s, err := r.layout.Summary(c.Key, c.Value)
	if err != nil || seq < s.First || seq > s.Last {
		return nil, 0, 0, cmp.Or(err, errMissing(seq))
	}
	text, err = r.layout.Text(c.Key, c.Value, r.spareBlock())
	r.bytes += len(text)
	return text, s.First, s.Last, err
}
