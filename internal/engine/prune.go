package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/txn"
	"github.com/rewindq/rewindq/projection"
)

// pruneEvents is roughly the most events that one commit deletes.
const pruneEvents = 8192

// A pruning finds old jobs as a reader would, and has the writer delete them step by step.
type pruning struct {
	*Engine
	call    *backend.Prune
	now     time.Time
	old     []index.Row    // for the next step
	pinned  []index.Row    // old too, but their dead or cancelled children must go first
	counted map[int64]bool // the dead and cancelled jobs that have been taken, and are still in the file
	damage  error          // to the first job that had to be passed over
}

// Prune deletes old jobs, in many small commits.
func (e *Engine) Prune(ctx context.Context, c *backend.Prune) error {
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
	var youngest int64 // no job enqueued after this event is old enough
	err := p.View(func(v *query.View) (err error) {
		v.Unlock()
		youngest, err = v.LastEventBy(p.now.Add(-p.call.OlderThan.Duration()))
		return err
	})
	for walk := (checkpoint.Walk{Wanted: p.covers}); err == nil && !walk.Done; {
		var rows []index.Row
		err = cmp.Or(ctx.Err(), p.View(func(v *query.View) (err error) {
			rows, err = v.Step(&walk, query.StretchRows)
			return err
		}))
		if len(rows) > 0 && rows[len(rows)-1].First > youngest {
			walk.Done = true
		}
		if err == nil {
			err = p.take(ctx, slices.DeleteFunc(rows, p.tooYoung), &p.pinned)
		}
	}
	return err
}

func (p *pruning) covers(s projection.State) bool {
	return s.Finished() && (s != projection.Dead || p.call.Dead)
}

func (p *pruning) tooYoung(row index.Row) bool {
	return p.now.Sub(index.TimeOf(row.ChangedAt)) < p.call.OlderThan.Duration()
}

// takePinned goes down the ids, so that it meets each child before its parents.
func (p *pruning) takePinned(ctx context.Context) error {
	slices.Reverse(p.pinned)
	for rows := range slices.Chunk(p.pinned, query.StretchRows) {
		if err := cmp.Or(ctx.Err(), p.take(ctx, rows, new([]index.Row))); err != nil {
			return err
		}
	}
	return nil
}

// take adds jobs to the next step, or to pinned if a child that is to stay needs them. It takes that step once it is large.
func (p *pruning) take(ctx context.Context, rows []index.Row, pinned *[]index.Row) error {
	err := p.View(func(v *query.View) error {
		for _, row := range rows {
			switch {
			case !v.Live.Prunable(&row, p.now):
			case v.Live.Pinned(row.ID, v.Reader, p.counted):
				*pinned = append(*pinned, row)
			default:
				p.old = append(p.old, row)
				if row.State != projection.Succeeded {
					p.counted[row.ID] = true
				}
			}
		}
		return nil
	})
	if err != nil || 4*len(p.old) < pruneEvents {
		return err
	}
	return p.deleteOld(ctx)
}

func (p *pruning) deleteOld(ctx context.Context) error {
	rows := p.old
	p.old = nil
	if p.call.DryRun || len(rows) == 0 {
		p.call.Reply.Jobs += int64(len(rows))
		return nil
	}
	clear(p.counted)
	return p.withMaintenanceLock(ctx, func() error {
		// Once sent, the step must end before the lock is freed. Its size ends its
		// commit, because a later command would find its jobs still in the file.
		return p.writeOwn(context.WithoutCancel(ctx), maxCommitBytes, func(t *txn.Txn) {
			deleted, damage := t.Prune(rows)
			p.call.Reply.Jobs += deleted
			p.damage = cmp.Or(p.damage, damage)
		})
	})
}

// withMaintenanceLock runs f apart from all else that deletes events or needs all of them to stay.
func (e *Engine) withMaintenanceLock(ctx context.Context, f func() error) error {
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
		err := e.View(func(v *query.View) error {
			keep = v.Live.Settings.Retention
			return nil
		})
		if err == nil && keep.OlderThan > 0 {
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
