package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

type failure struct {
	eventlog.Event
	fatal bool
}

func (e *Engine) errorGroups(ctx context.Context, c *backend.Errors) error {
	var before, head int64
	err := e.view(func(v *view) error {
		head = v.head
		if !c.Since.IsZero() {
			v.leaveMemory()
			before = projection.SeqBefore(c.Since, v)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var groups projection.ErrorGroups
	var open failure // a failed event; the next says what came of it
	var page []failure
	err = e.scan(ctx, before+1, head, func(event *eventlog.Event) error {
		if open.Seq != 0 {
			open.fatal = event.Kind == eventlog.Dead
			page, open.Seq = append(page, open), 0
		}
		if event.Kind == eventlog.Failed && !event.Time.Before(c.Since) {
			open.Event = *event
		}
		return nil
	}, func() error {
		defer func() { page = page[:0] }()
		return e.groupFailures(page, c.Filter(), &groups)
	})
	c.Reply.Groups = groups.Sorted()
	return err
}

func (e *Engine) groupFailures(failures []failure, filter *projection.Filter, groups *projection.ErrorGroups) error {
	rows := make([]projection.Row, stretchRows)
	for chunk := range slices.Chunk(failures, stretchRows) {
		err := e.view(func(v *view) (err error) {
			for i := range chunk {
				rows[i], err = v.live.Row(chunk[i].Job, v)
				if err != nil && !errors.Is(err, projection.ErrNotFound) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i := range chunk {
			if row := &rows[i]; row.ID != 0 && filter.Admits(row) {
				groups.Add(row.Task(), &chunk[i].Event, chunk[i].fatal)
			}
		}
	}
	return nil
}
