package query

import (
	"context"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errorgroup"
	"github.com/rewindq/rewindq/projection"
)

// A failure is a failed event, and whether it made its job dead.
type failure struct {
	eventlog.Event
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
	var open failure // a failed event; the next says what came of it
	var page []failure
	err = Reads(s).Scan(ctx, before+1, head, func(event *eventlog.Event, _ archive.Reader) error {
		if open.Seq != 0 {
			open.fatal = event.Kind == eventlog.Dead
			page = append(page, open)
			open.Seq = 0
		}
		if event.Kind == eventlog.Failed && !event.Time.Before(c.Since) {
			open.Event = *event
		}
		return nil
	}, func() error {
		defer func() { page = page[:0] }()
		return groupFailures(s, page, c.Filter(), &groups)
	})
	c.Reply.Groups = groups.Sorted()
	return err
}

func groupFailures(s Source, failures []failure, filter *projection.Filter, groups *errorgroup.Groups) error {
	for chunk := range slices.Chunk(failures, StretchRows) {
		ids := make([]int64, len(chunk))
		for i := range chunk {
			ids[i] = chunk[i].Job
		}
		err := s.View(func(v *View) error {
			rows, err := v.rows(ids...)
			for i := range rows {
				if row := &rows[i]; row.ID != 0 && admits(filter, row) {
					groups.Add(row.Task(), &chunk[i].Event, chunk[i].fatal)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
