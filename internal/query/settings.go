package query

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/settings"
)

// Settings returns what has been set on the queue, now or at a past point.
func Settings(_ context.Context, s Source, c *backend.Settings) error {
	seq, at, err := locate(s, c.At)
	if err != nil {
		return err
	}
	return s.View(func(v *View) error {
		if c.At == nil {
			c.Reply = v.Live.Settings.Report()
			return nil
		}
		then, err := v.settingsAt(seq, at)
		if err == nil {
			c.Reply = then.Report()
		}
		return err
	})
}

// settingsAt unlocks the view.
func (v *View) settingsAt(seq int64, at time.Time) (*settings.Settings, error) {
	last := v.Live.Settings.Last
	v.Unlock()
	events, err := v.Chain(last, nil)
	return settings.At(events, seq, at), err
}
