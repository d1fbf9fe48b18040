package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// pruneStep deletes a bounded number of jobs in one commit.
type pruneStep struct {
	rows   []projection.Row
	damage error
	backend.Once
	backend.Replies[int64]
}

// pruneEvents is roughly the most events that one commit deletes.
const pruneEvents = 8192

// prune finds old jobs as a reader would, and has the writer delete them step by step.
func (e *Engine) prune(ctx context.Context, c *backend.Prune) error {
	keep, now := c.Retention(), e.config.Now()
	var youngest int64 // no job enqueued after this event is old enough
	err := e.view(func(v *view) (err error) {
		v.leaveMemory()
		youngest, err = v.lastEventBy(now.Add(-keep.OlderThan))
		return err
	})
	c.Reply.Jobs = 0
	var old []projection.Row
	var damage error // to the first job that had to be passed over
	for walk := (projection.Walk{Wanted: keep.Covers}); err == nil && !walk.Done; {
		err = cmp.Or(ctx.Err(), e.view(func(v *view) error {
			rows, err := walk.Step(v.live, v, stretchRows)
			if len(rows) > 0 && rows[len(rows)-1].First > youngest {
				walk.Done = true
			}
			old = append(old, slices.DeleteFunc(rows, func(r projection.Row) bool {
				return !keep.Expired(&r, now) || !v.live.Prunable(&r, now)
			})...)
			return err
		}))
		if err == nil && len(old) > 0 && (walk.Done || 4*len(old) >= pruneEvents) {
			err, old = e.deleteJobs(ctx, c, old, &damage), nil
		}
	}
	return cmp.Or(err, damage)
}

func (e *Engine) deleteJobs(ctx context.Context, c *backend.Prune, rows []projection.Row, damage *error) error {
	if c.DryRun {
		c.Reply.Jobs += int64(len(rows))
		return nil
	}
	return e.undisturbed(ctx, func() error {
		step := &pruneStep{rows: rows}
		// Once sent, the step must end before anything that it would disturb begins.
		err := e.write(context.WithoutCancel(ctx), step)
		c.Reply.Jobs, *damage = c.Reply.Jobs+step.Reply, cmp.Or(*damage, step.damage)
		return err
	})
}

// undisturbed runs f apart from all else that deletes events or needs all of them to stay.
func (e *Engine) undisturbed(ctx context.Context, f func() error) error {
	select {
	case e.maintenance <- struct{}{}:
		defer func() { <-e.maintenance }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// enforceRetention prunes when the queue is opened, when the setting changes, and
// from then on ten times per retention period, but between once a second and once a minute.
func (e *Engine) enforceRetention() {
	for {
		var keep projection.Retention
		err := e.view(func(v *view) error {
			keep = v.live.Retention()
			return nil
		})
		if err == nil && keep.OlderThan > 0 {
			err = e.prune(context.Background(), &backend.Prune{Age: backend.AgeOf(keep)})
		}
		if err != nil && !errors.Is(err, backend.ErrClosed) {
			e.config.Log(slog.LevelWarn, "rewindq: old jobs could not be pruned", slog.Any("error", err))
		}
		var again <-chan time.Time
		if keep.OlderThan > 0 || err != nil {
			again = e.config.Clock.After(min(max(keep.OlderThan/10, time.Second), time.Minute))
		}
		select {
		case <-again:
		case <-e.retentionSet:
		case <-e.stopped:
			return
		}
	}
}
