package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/txn"
	"github.com/rewindq/rewindq/projection"
)

// pruneJobs is roughly the most jobs that one commit deletes, and pruneBytes the most that is read of their events at a time.
const (
	pruneJobs  = 2048
	pruneBytes = 8 << 20
)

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
	if !c.DryRun {
		if err := e.sweep(ctx); err != nil { // The last prune may have been cut short.
			return err
		}
	}
	for _, stage := range []func(context.Context) error{p.takeUnpinned, p.takePinned, p.deleteOld, p.foldOwnEvents} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return p.damage
}

func (p *pruning) takeUnpinned(ctx context.Context) error {
	youngest, err := p.lastEventOfAge(p.call.OlderThan.Duration()) // No job enqueued later is old enough.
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

func (p *pruning) lastEventOfAge(age time.Duration) (seq int64, err error) {
	err = p.View(func(v *query.View) (err error) {
		v.Unlock()
		seq, err = v.LastEventBy(p.now.Add(-age))
		return err
	})
	return seq, err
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
	if err != nil || len(p.old) < pruneJobs {
		return err
	}
	return p.deleteOld(ctx)
}

func (p *pruning) deleteOld(ctx context.Context) error {
	rows := p.old
	p.old = nil
	if p.call.DryRun {
		p.call.Reply.Jobs += int64(len(rows))
		return nil
	}
	clear(p.counted)
	if len(rows) == 0 {
		return nil
	}
	return p.withMaintenanceLock(ctx, func() error {
		jobs, err := p.readOld(rows)
		if err != nil {
			return err
		}
		return p.erase(ctx, func(t *txn.Txn) { p.call.Reply.Jobs += t.Prune(jobs) })
	})
}

// readOld passes over the jobs whose events are damaged, or have gone with another prune.
func (p *pruning) readOld(rows []index.Row) (jobs []checkpoint.Old, err error) {
	for len(rows) > 0 && err == nil {
		err = query.Reads(p)(func(r archive.Reader) error {
			for ; len(rows) > 0 && r.BytesRead() < pruneBytes; rows = rows[1:] {
				if job, err := checkpoint.ReadOld(&rows[0], r); err == nil {
					jobs = append(jobs, job)
				} else if !errors.Is(err, store.ErrMissing) {
					p.damage = cmp.Or(p.damage, fmt.Errorf("job %d was not pruned: %w", job.ID, err))
				}
			}
			return nil
		})
	}
	return jobs, err
}

// foldOwnEvents deletes the queue's own old events that no longer count, once there are enough of them.
// It spares those whose requests can still be sent again.
func (p *pruning) foldOwnEvents(ctx context.Context) error {
	last, err := p.lastEventOfAge(max(p.call.OlderThan.Duration(), 2*limits.RequestMemory))
	if err != nil || p.call.DryRun {
		return err
	}
	if since := last - p.foldedUpTo.Load(); since >= 0 && since < int64(p.config.FoldEvery) {
		return nil // Too few events have grown old since the last look.
	}
	return p.withMaintenanceLock(ctx, func() error {
		for {
			fold, deleted, err := query.PlanFold(ctx, p, last)
			if err != nil {
				return err
			}
			if deleted < p.config.FoldEvery {
				p.foldedUpTo.Store(last)
				return nil
			}
			if err := p.erase(ctx, func(t *txn.Txn) { t.Fold(&fold) }); err != nil {
				return err
			}
		}
	})
}
