package query

import (
	"cmp"
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

// Get returns a job, once it has finished if the call waits.
func Get(ctx context.Context, s Source, c *backend.Get) error {
	seq, _, err := locate(s, c.At)
	if err != nil {
		return err
	}
	return s.WaitUntil(ctx, c.ID, c.Wait, func() (bool, error) {
		err := s.View(func(v *View) error {
			row, err := v.row(c.ID, seq)
			if err == nil {
				c.Reply, err = v.job(&row)
			}
			return err
		})
		return c.At != nil || c.Reply.State.Finished(), err
	})
}

// History returns all of a job's events. It reads them a page at a time.
func History(ctx context.Context, s Source, c *backend.History) error {
	if c.ID == 0 { // It would select all events.
		return errs.NotFound(0)
	}
	c.Reply.Events = nil
	for page := (backend.Events{Job: c.ID}); page.From <= page.Reply.Head; page.From = page.Reply.Next {
		if err := cmp.Or(ctx.Err(), Events(ctx, s, &page)); err != nil {
			return err
		}
		c.Reply.Events = append(c.Reply.Events, page.Reply.Events...)
	}
	return nil
}
