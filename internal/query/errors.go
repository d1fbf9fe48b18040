package query

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errorgroup"
	"github.com/rewindq/rewindq/internal/store"
)

// A failure is a failed event, with its job's task and whether it made that job dead.
type failure struct {
	eventlog.Event
	task  string
	fatal bool
}

// Errors groups the failed attempts that match.
func Errors(ctx context.Context, s Source, c *backend.Errors) error {
	var before, head int64
	err := s.View(func(v *View) error {
		v.Unlock()
		head = v.Head
		if !c.Since.IsZero() {
			before = checkpoint.SeqBefore(c.Since, v.Reader)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var groups errorgroup.Groups
	read := func(part store.Selection, emit func([]failure) bool) error { return readFailures(s, c, part, emit) }
	for failures, err := range inParallel(partsOfLog(ctx, s, before+1, head), read) {
		if err != nil {
			return err
		}
		for i := range failures {
			groups.Add(failures[i].task, &failures[i].Event, failures[i].fatal)
		}
	}
	c.Reply.Groups = groups.Sorted()
	return nil
}

// partsOfLog cuts the events from first to last into parts that each take a few milliseconds to scan. It leaps the gaps that pruning has left.
func partsOfLog(ctx context.Context, s Source, first, last int64) iter.Seq2[store.Selection, error] {
	const partEvents = 64 << 10
	return func(yield func(store.Selection, error) bool) {
		for ; first <= last; first += partEvents {
			err := s.View(func(v *View) (err error) {
				v.Unlock()
				if first < v.Horizon {
					first, err = v.firstKept(first)
				}
				return err
			})
			if !yield(store.Selection{First: first, Last: min(first+partEvents-1, last)}, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	}
}

func readFailures(s Source, c *backend.Errors, part store.Selection, emit func([]failure) bool) error {
	for part.First <= part.Last {
		var failures []failure
		err := Reads(s)(func(r archive.Reader) (err error) {
			failures, err = nextFailures(r, &part)
			return err
		})
		if err == nil {
			failures, err = matching(s, c, failures)
		}
		if err != nil || len(failures) > 0 && !emit(failures) {
			return err
		}
	}
	return nil
}

// nextFailures returns a bounded number, and moves the part's start past them.
func nextFailures(r archive.Reader, part *store.Selection) (failures []failure, _ error) {
	// The event after a failure says what came of it.
	want := store.Selection{First: part.First, Last: part.Last + 1, Kinds: archive.KindsOf(eventlog.Failed, eventlog.Dead)}
	part.First = part.Last + 1
	for event, err := range archive.Decode(r.Entries(want)) {
		switch n := len(failures); {
		case err != nil:
			return nil, err
		case event.Kind == eventlog.Dead:
			if n > 0 && failures[n-1].Job == event.Job {
				failures[n-1].fatal = true
			}
		case event.Seq > part.Last || n == StretchRows || n > 0 && r.BytesRead() > pageBytes:
			part.First = event.Seq
			return failures, nil
		default:
			failures = append(failures, failure{Event: *event})
		}
	}
	return failures, nil
}

// matching keeps the failures that a call asks for, and gives them their tasks.
func matching(s Source, c *backend.Errors, failures []failure) ([]failure, error) {
	ids := make([]int64, len(failures))
	for i := range failures {
		ids[i] = failures[i].Job
	}
	filter := c.Filter()
	err := s.View(func(v *View) error {
		rows, err := v.rows(ids...)
		for i := range rows {
			if rows[i].ID != 0 && admitsNames(filter, &rows[i]) && admitsMoment(filter, &rows[i]) {
				failures[i].task = rows[i].Task()
			}
		}
		return err
	})
	return slices.DeleteFunc(failures, func(f failure) bool { return f.task == "" || f.Time.Before(c.Since) }), err
}
