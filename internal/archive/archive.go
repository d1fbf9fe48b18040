// Package archive reads and writes a queue's file as events.
package archive

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// kinds holds each kind of event at its code, less one.
var kinds = eventlog.Kinds()

// Open opens an existing queue. It refuses one that holds a kind of event which this
// release does not know, even behind the checkpoint.
func Open(path string, readOnly bool) (*store.File, error) {
	open := store.Open
	if readOnly {
		open = store.OpenReadOnly
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	if kind := file.NewestKind(); kind > len(kinds) {
		err := fmt.Errorf("%w: it holds events of the unknown kind %d; use a newer release", errs.ErrFormatTooNew, kind)
		return nil, errors.Join(err, file.Abandon())
	}
	return file, nil
}

// Append adds the log's next event to a batch.
func Append(batch *store.Batch, e *eventlog.Event) {
	batch.Append(codeOf(e.Kind), func(dst []byte) ([]byte, error) { return eventlog.Encode(dst, e) })
}

func codeOf(kind eventlog.Kind) int { return 1 + slices.Index(kinds, kind) }

// KindsOf returns a set for a [store.Selection].
func KindsOf(wanted ...eventlog.Kind) (set codec.Kinds) {
	for _, kind := range wanted {
		set |= codec.KindOf(codeOf(kind))
	}
	return set
}

// RunOf returns the run that holds e alone. Equal events have equal runs.
func RunOf(e *eventlog.Event) codec.Run {
	var batch store.Batch
	Append(&batch, e)
	return batch.Run()
}

// A Reader sees the events and the derived tables as one commit left them. What it returns is a copy.
type Reader struct{ *store.Reader }

// A Source lends a reader for one short read.
type Source func(func(Reader) error) error

// Of returns the source that reads a file.
func Of(file *store.File) Source {
	return func(f func(Reader) error) error {
		return file.Read(func(r *store.Reader) error { return f(Reader{r}) })
	}
}

// Event fills e with the event numbered seq, which must exist.
func (r Reader) Event(seq int64, e *eventlog.Event) error {
	stored, err := r.Entry(seq)
	if err != nil {
		return err
	}
	return eventlog.Complete(stored, e)
}

// Events yields the events from seq on, in order, and fails at a gap that pruning
// cannot have left. It reuses the event that it yields.
func (r Reader) Events(seq int64) iter.Seq2[*eventlog.Event, error] {
	return Decode(r.Entries(store.From(seq)))
}

// Decode yields the events that entries hold. It reuses the event that it yields.
func Decode(entries iter.Seq2[*codec.Entry, error]) iter.Seq2[*eventlog.Event, error] {
	return func(yield func(*eventlog.Event, error) bool) {
		var e eventlog.Event
		for stored, err := range entries {
			if err == nil {
				err = eventlog.Complete(stored, &e)
			}
			if !yield(&e, err) || err != nil {
				return
			}
		}
	}
}

// Chain yields the head of the event numbered last, and of each earlier one of its job, newest first.
func (r Reader) Chain(last int64) iter.Seq2[codec.Head, error] {
	return func(yield func(codec.Head, error) bool) {
		for seq := last; seq != 0; {
			e, err := r.Entry(seq)
			if err == nil && e.Prev >= seq {
				err = fmt.Errorf("%w: event %d follows the later event %d", errs.ErrDamaged, seq, e.Prev)
			}
			if err != nil {
				yield(codec.Head{}, err)
				return
			}
			seq = e.Prev
			if !yield(e.Head, nil) {
				return
			}
		}
	}
}

// Each yields the events with the given Seqs. It reuses the event that it yields.
func (r Reader) Each(seqs []int64) iter.Seq2[*eventlog.Event, error] {
	return Decode(func(yield func(*codec.Entry, error) bool) {
		for _, seq := range seqs {
			if !yield(r.Entry(seq)) {
				return
			}
		}
	})
}

// Collect returns the events with the given Seqs.
func (r Reader) Collect(seqs ...int64) ([]eventlog.Event, error) {
	events := make([]eventlog.Event, len(seqs))
	for i, seq := range seqs {
		if err := r.Event(seq, &events[i]); err != nil {
			return nil, err
		}
	}
	return events, nil
}
