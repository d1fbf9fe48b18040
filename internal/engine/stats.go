package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

func (e *Engine) stats(ctx context.Context, c *backend.Stats) error {
	if c.At != nil {
		return e.pastStats(ctx, c)
	}
	// Counting what is due tells the index the time, so this read excludes others.
	return e.viewUnder(&e.mu, func(v *view) (err error) {
		c.Reply = v.live.Stats(e.config.Now())
		v.leaveMemory()
		c.Reply.FileBytes, err = e.log.Load().Size()
		return err
	})
}

func (e *Engine) pastStats(ctx context.Context, c *backend.Stats) error {
	var rewind *projection.Rewind
	var settings *projection.Live
	var seq int64
	err := e.view(func(v *view) error {
		found, at, err := v.locate(c.At)
		if now := e.config.Now(); !c.At.Time.IsZero() && at.After(now) {
			at = now
		}
		seq, err = found, cmp.Or(err, v.complete(found))
		if err == nil {
			rewind, err = v.live.Rewind(seq, at, v)
		}
		if err == nil {
			settings, err = v.settingsAt(seq, at)
		}
		return err
	})
	if err != nil {
		return err
	}
	rewind.UseSettings(settings)
	latest := map[int64]int64{}
	err = e.scan(ctx, seq+1, rewind.From, func(event *eventlog.Event) error {
		latest[event.Job] = event.Seq
		return nil
	}, nil)
	delete(latest, 0)
	for heads := range slices.Chunk(append(rewind.Untouched, slices.Sorted(maps.Values(latest))...), pageJobs) {
		err = cmp.Or(err, ctx.Err())
		if err == nil {
			err = e.view(func(v *view) error { return v.rewindJobs(rewind, heads) })
		}
	}
	c.Reply = rewind.Stats()
	return cmp.Or(e.view(func(v *view) error { return v.complete(seq) }), err)
}

func (v *view) rewindJobs(rewind *projection.Rewind, heads []int64) (err error) {
	v.leaveMemory()
	for _, head := range heads {
		if head < v.horizon && !v.Has(head) {
			continue // A backup can have taken its snapshot with half of a job that was being pruned.
		}
		v.chain, err = v.Chain(head, v.chain)
		if err == nil {
			err = rewind.Add(v.chain)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
