package engine

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

func (e *Engine) get(ctx context.Context, c *backend.Get) error {
	return e.lookUntil(ctx, c.ID, c.Wait, func() (bool, error) {
		err := e.view(func(v *view) (err error) {
			c.Reply, err = v.job(c.ID, c.At)
			return err
		})
		return c.At != nil || c.Reply.State.Finished(), err
	})
}

func (v *view) job(id int64, at *backend.Point) (job projection.Job, err error) {
	row, err := v.live.Row(id, v)
	v.leaveMemory()
	if err != nil {
		return job, err
	}
	seq, _, err := v.locate(at)
	if err != nil {
		return job, err
	}
	if row.First > seq {
		return job, projection.Refuse(projection.ErrNotFound, "job %d not found at that point: it was enqueued later, by event %d", id, row.First)
	}
	events, err := v.eventsUpTo(&row, seq)
	if err != nil {
		return job, err
	}
	return projection.Fold(events)
}

func (e *Engine) history(c *backend.History) error {
	return e.view(func(v *view) error {
		row, err := v.live.Row(c.ID, v)
		v.leaveMemory()
		if err == nil {
			c.Reply.Events, err = v.eventsUpTo(&row, v.head)
		}
		return err
	})
}
