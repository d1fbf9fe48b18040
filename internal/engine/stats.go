package engine

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
)

func (e *Engine) stats(_ context.Context, c *backend.Stats) error {
	// Counting what is due tells the index the time, so this read excludes others.
	return e.viewUnder(&e.mu, func(v *view) error {
		c.Reply = v.live.Stats(e.config.Now())
		c.Reply.FileBytes = v.Size()
		return nil
	})
}
