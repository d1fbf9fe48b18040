package eventlog

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// A Log is a file of events. It is not safe for concurrent use.
type Log struct {
	file *store.File
	last int64 // the Seq of the last event appended
}

// Open opens a queue's file, or a backup, to read it. It fails while a process has the
// queue open for writing; Queue.Events of package queue works then too.
func Open(path string) (*Log, error) {
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &Log{file: file}, nil
}

// Create makes a new, empty log to append to. If its events follow the rules that package
// projection checks, the file is also a queue.
func Create(path string) (*Log, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("create %s: %w", path, fs.ErrExist)
	}
	if err := store.Create(path); err != nil {
		return nil, err
	}
	file, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return &Log{file: file}, nil
}

// Append numbers events, and returns once all of them are on disk. The log must come from [Create].
func (l *Log) Append(events ...Event) error {
	var batch store.Batch
	for i, e := range events {
		e.Seq = l.last + 1 + int64(i)
		batch.Append(slices.Index(kinds, e.Kind), func(dst []byte) ([]byte, error) { return Encode(dst, &e) })
	}
	if err := l.file.CommitToFile(&batch); err != nil {
		return err
	}
	l.last += int64(len(events))
	return nil
}

// Events yields the events that the log keeps, in order, from the one numbered from.
// An error is the last thing that it yields.
func (l *Log) Events(from int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for next := from; ; {
			page, err := l.page(next)
			if err != nil {
				yield(Event{}, err)
			}
			if err != nil || len(page) == 0 || slices.ContainsFunc(page, func(e Event) bool { return !yield(e, nil) }) {
				return
			}
			next = page[len(page)-1].Seq + 1
		}
	}
}

func (l *Log) page(from int64) (page []Event, _ error) {
	const pageEvents, pageBytes = 1024, 4 << 20
	err := l.file.Read(func(r *store.Reader) error {
		for stored, err := range r.Records(from) {
			var e Event
			if err := cmp.Or(err, Decode(stored, &e)); err != nil {
				return err
			}
			page = append(page, e)
			if len(page) == pageEvents || r.BytesRead() > pageBytes {
				break
			}
		}
		return nil
	})
	if l.last == 0 && l.file.Stale() {
		return nil, fmt.Errorf("%w, and has written to it since it was opened here", errs.ErrLocked)
	}
	return page, err
}

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }
