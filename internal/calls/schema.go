package calls

import (
	"context"
	"log/slog"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/query"
)

func warnOfHeldSchedules(ctx context.Context, o Owner, c *backend.SetSchema) error {
	var all backend.Settings
	_ = query.Settings(ctx, o, &all) // The schema is stored, whether or not this works.
	for _, s := range all.Reply.Schedules {
		if s.Task == c.Task && s.Held != "" {
			o.Config().Log(slog.LevelWarn, "rewindq: a schedule is held until its payload fits the schema",
				slog.String("schedule", s.Name), slog.String("why", s.Held))
		}
	}
	return nil
}
