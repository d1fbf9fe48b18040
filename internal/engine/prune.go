package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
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

// A pruning finds old jobs as a reader would, and has the writer delete them step by step.
type pruning struct {
	*Engine
	call    *backend.Prune
	now     time.Time
	old     []projection.Row // for the next step
	pinned  []projection.Row // old too, but their dead or cancelled children must go first
	counted map[int64]bool   // the dead and cancelled jobs that have been taken, and are still in the file
	damage  error            // to the first job that had to be passed over
}

func (e *Engine) prune(ctx context.Context, c *backend.Prune) error {
	c.Reply.Jobs = 0
	p := &pruning{Engine: e, call: c, now: e.config.Now(), counted: map[int64]bool{}}
	for _, stage := range []func(context.Context) error{p.takeUnpinned, p.takePinned, p.deleteOld} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return p.damage
}

func (p *pruning) takeUnpinned(ctx context.Context) error {
	keep := p.call.Age().Retention()
	var youngest int64 // no job enqueued after this event is old enough
	err := p.view(func(v *view) (err error) {
		v.leaveMemory()
		youngest, err = v.lastEventBy(p.now.Add(-keep.OlderThan))
		return err
	})
	for walk := (projection.Walk{Wanted: keep.Covers}); err == nil && !walk.Done; {
		err = cmp.Or(ctx.Err(), p.view(func(v *view) error {
			rows, err := walk.Step(v.live, v, stretchRows)
			if len(rows) > 0 && rows[len(rows)-1].First > youngest {
				walk.Done = true
			}
			for i := range rows {
				if keep.Expired(&rows[i], p.now) && v.live.Prunable(&rows[i], p.now) && !p.take(v, &rows[i]) {
					p.pinned = append(p.pinned, rows[i])
				}
			}
			return err
		}))
		if err == nil {
			err = p.deleteIfMany(ctx)
		}
	}
	return err
}

// takePinned goes down the ids, so that it meets each child before its parents.
func (p *pruning) takePinned(ctx context.Context) error {
	slices.Reverse(p.pinned)
	for rows := range slices.Chunk(p.pinned, stretchRows) {
		err := p.view(func(v *view) error {
			for i := range rows {
				p.take(v, &rows[i])
			}
			return nil
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := p.deleteIfMany(ctx); err != nil {
			return err
		}
	}
	return nil
}

// take adds a job to the next step, unless a child pins it that is to stay.
func (p *pruning) take(v *view, row *projection.Row) bool {
	if v.live.Pinned(row.ID, v, p.counted) {
		return false
	}
	p.old = append(p.old, *row)
	if row.State != projection.Succeeded {
		p.counted[row.ID] = true
	}
	return true
}

func (p *pruning) deleteIfMany(ctx context.Context) error {
	if 4*len(p.old) < pruneEvents {
		return nil
	}
	return p.deleteOld(ctx)
}

func (p *pruning) deleteOld(ctx context.Context) error {
	step := &pruneStep{rows: p.old}
	p.old = nil
	if p.call.DryRun || len(step.rows) == 0 {
		p.call.Reply.Jobs += int64(len(step.rows))
		return nil
	}
	clear(p.counted)
	return p.undisturbed(ctx, func() error {
		// Once sent, the step must end before anything that it would disturb begins.
		err := p.write(context.WithoutCancel(ctx), step)
		p.call.Reply.Jobs += step.Reply
		p.damage = cmp.Or(p.damage, step.damage)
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
			err = e.prune(context.Background(), &backend.Prune{OlderThan: new(eventlog.Seconds(keep.OlderThan)), Dead: keep.Dead})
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
