package eventlog

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// A Log is a file of events. It is not safe for concurrent use.
type Log struct {
	file   *store.File
	last   int64           // the Seq of the last event appended
	latest map[int64]int64 // that of each job's last event; nil unless the log was created here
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

// Create makes a new, empty log to append to. The file is also a queue if its jobs are enqueued
// in the order of their ids, and package projection can fold each job's events.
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
	return &Log{file: file, latest: map[int64]int64{}}, nil
}

// Append returns once all of the events are on disk, or stores none. It sets each one's
// Seq, its Prev if it belongs to a job, and a missing RunAt. The log must come from [Create].
func (l *Log) Append(events ...Event) error {
	if l.latest == nil {
		return errs.ErrReadOnly
	}
	var batch store.Batch
	latest := map[int64]int64{}
	for i, e := range events {
		kind := slices.Index(kinds, e.Kind)
		if kind < 1 {
			return errs.Invalid("unknown kind of event %q; the kinds are %s", e.Kind, errs.List(kinds[1:]))
		}
		if e.Time.IsZero() {
			return errs.Invalid("the %s event has no Time", e.Kind)
		}
		e.Seq = l.last + 1 + int64(i)
		if e.RunAt.IsZero() {
			e.RunAt = e.Time
		}
		if e.Job != 0 {
			e.Prev = cmp.Or(latest[e.Job], l.latest[e.Job])
			latest[e.Job] = e.Seq
		}
		batch.Append(kind, func(dst []byte) ([]byte, error) { return Encode(dst, &e) })
	}
	if err := l.file.CommitToFile(&batch); err != nil {
		return err
	}
	l.last += int64(len(events))
	maps.Copy(l.latest, latest)
	return nil
}

// Events yields the events that the log keeps, in order, from the one numbered from.
// An error is the last thing that it yields.
func (l *Log) Events(from int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for next := max(from, 1); ; {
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
		for stored, err := range r.Entries(store.From(from)) {
			var e Event
			if err == nil {
				err = Complete(stored, &e)
			}
			if err != nil {
				return err
			}
			page = append(page, e)
			if len(page) == pageEvents || r.BytesRead() > pageBytes {
				break
			}
		}
		return nil
	})
	if l.latest == nil && l.file.Stale() {
		return nil, fmt.Errorf("%w, and has written to it since it was opened here", errs.ErrLocked)
	}
	return page, err
}

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }
