package calls

import (
	"context"
	"log/slog"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/projection"
)

func warnOfHeldSchedules(_ context.Context, o Owner, c *backend.SetSchema) error {
	var held []projection.ScheduleStatus
	_ = o.View(func(v *query.View) error { // The schema is stored, whether or not this works.
		held = v.Live.Settings.Held(c.Task)
		return nil
	})
	for _, s := range held {
		o.Config().Log(slog.LevelWarn, "rewindq: a schedule is held until its payload fits the schema",
			slog.String("schedule", s.Name), slog.String("why", s.Held))
	}
	return nil
}
