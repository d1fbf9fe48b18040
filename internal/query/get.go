package query

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// Get returns a job, once it has finished if the call waits.
func Get(ctx context.Context, s Source, c *backend.Get) error {
	seq, _, err := locate(s, c.At)
	if err != nil {
		return err
	}
	return s.WaitUntil(ctx, c.ID, c.Wait, func() (bool, error) {
		err := s.View(func(v *View) error {
			events, err := v.history(c.ID, seq)
			if err == nil {
				c.Reply, err = projection.Fold(events)
			}
			return err
		})
		return c.At != nil || c.Reply.State.Finished(), err
	})
}

// History returns a job's events.
func History(_ context.Context, s Source, c *backend.History) error {
	return s.View(func(v *View) (err error) {
		c.Reply.Events, err = v.history(c.ID, v.Head)
		return err
	})
}
