package engine

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/projection"
)

// enforceRetention prunes when the queue is opened, when the setting changes, and
// from then on ten times per retention period, but between once a second and once a minute.
func (e *Engine) enforceRetention() {
	_ = e.sweep(context.Background()) // A crash may have cut the last one short. If this fails, the next prune does it.
	for {
		var keep projection.Retention
		err := e.View(func(v *query.View) error {
			keep = v.Live.Settings.Retention
			return nil
		})
		if err == nil && keep.OlderThan > 0 {
			e.longReads.await(e.stopped)
			err = e.Prune(context.Background(), &backend.Prune{OlderThan: &keep.OlderThan, Dead: keep.Dead})
		}
		if err != nil && !errors.Is(err, errs.ErrClosed) {
			e.config.Log(slog.LevelWarn, "rewindq: old jobs could not be pruned", slog.Any("error", err))
		}
		var again <-chan time.Time
		if keep.OlderThan > 0 || err != nil {
			again = e.config.Clock.After(min(max(keep.OlderThan.Duration()/10, time.Second), time.Minute))
		}
		select {
		case <-again:
		case <-e.retentionSet:
		case <-e.stopped:
			return
		}
	}
}
