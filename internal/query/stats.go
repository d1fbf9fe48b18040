package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
)

// Activity counts events in steps of time.
func Activity(_ context.Context, s Source, c *backend.Activity) error {
	return s.View(func(v *View) error {
		chart := v.Live.Chart(c.From, c.Step.Duration(), c.Steps)
		v.Unlock()
		c.Reply.Steps = chart.Steps
		return chart.Complete(v.Reader)
	})
}

// Stats counts the jobs, now or at a past point.
func Stats(ctx context.Context, s Source, c *backend.Stats) error {
	if c.At != nil {
		return pastStats(ctx, s, c)
	}
	now := s.Advance()
	return s.View(func(v *View) (err error) {
		queues := v.Live.QueueCounts(now)
		v.Unlock()
		c.Reply = index.StatsOf(v.Head, queues)
		c.Reply.Horizon = v.Horizon
		c.Reply.FileBytes, err = v.FileSize()
		return err
	})
}

// A rewind works out the statistics at a past event. It starts from the next
// snapshot and undoes what lies between, none of which pruning can have taken.
type rewind struct {
	seq, now int64
	from     *checkpoint.Snapshot
	queues   map[string]*index.QueueCount
}

func pastStats(ctx context.Context, s Source, c *backend.Stats) error {
	seq, at, err := locate(s, c.At)
	if err != nil {
		return err
	}
	if now := s.Now(); !c.At.Time.IsZero() && at.After(now) {
		at = now
	}
	r := rewind{seq: seq, now: at.UnixNano(), queues: map[string]*index.QueueCount{}}
	if err := s.View(r.begin); err != nil {
		return err
	}
	latest := map[int64]int64{}
	err = Reads(s).Scan(ctx, seq+1, r.from.Seq, func(event *eventlog.Event) error {
		latest[event.Job] = event.Seq
		return nil
	}, nil)
	delete(latest, 0)
	untouched := slices.DeleteFunc(r.from.Heads, func(head int64) bool { return head > seq })
	for heads := range slices.Chunk(append(untouched, slices.Sorted(maps.Values(latest))...), pageJobs) {
		err = cmp.Or(err, ctx.Err())
		if err == nil {
			err = s.View(func(v *View) error { return r.undoJobs(v, heads) })
		}
	}
	c.Reply = index.StatsOf(seq, r.queues)
	return cmp.Or(s.View(func(v *View) error { return v.complete(seq) }), err)
}

func (r *rewind) queue(name string) *index.QueueCount {
	if r.queues[name] == nil {
		r.queues[name] = &index.QueueCount{}
	}
	return r.queues[name]
}

func (r *rewind) begin(v *View) error {
	snapshot, pruned := v.Live.SnapshotFrom(r.seq), v.Live.PrunedTallies()
	then, err := v.settingsAt(r.seq, time.Time{})
	if err := cmp.Or(v.complete(r.seq), err); err != nil {
		return err
	}
	r.from, err = snapshot(v.Reader)
	if err != nil {
		return err
	}
	for name, tally := range r.from.Tallies {
		if gone, known := pruned[name]; known && gone.Since <= r.from.Seq { // Otherwise all of those jobs have been pruned.
			r.queue(name).Tally = tally
			r.queue(name).Add(gone.Tally, -1)
		}
	}
	for name, set := range then.Queues {
		r.queue(name).Queue = set
	}
	return nil
}

// undoJobs takes the latest event, up to the snapshot, of each job that has changed since the point or was waiting at both.
func (r *rewind) undoJobs(v *View, heads []int64) error {
	v.Unlock()
	for _, head := range heads {
		if head < v.Horizon && !v.Has(head) {
			continue // A backup can have taken its snapshot with half of a job that was being pruned.
		}
		if err := r.undo(v, head); err != nil {
			return err
		}
	}
	return nil
}

func (r *rewind) undo(v *View, head int64) error {
	later, err := checkpoint.Replay(head, head, v.Reader)
	then := later
	if err == nil {
		then, err = v.rowAt(&later, r.seq)
	}
	if err != nil {
		return err
	}
	queue := r.queue(later.Queue())
	queue.Count(&later, -1)
	if then.ID != 0 {
		queue.Count(&then, 1)
	}
	if then.State.Claimable() && then.DueAt(r.now) {
		queue.AddDue(1, then.DueSince(), r.now)
	}
	return nil
}
