package index

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/projection"
)

// A Tally is the sum of what some jobs add to their queue's statistics.
type Tally struct {
	Jobs                     [9]int64 // by the code of their state
	Retries, Runs, RunMicros int64
}

// Count adds a job to the tally, or takes it out if sign is -1.
func (t *Tally) Count(r *Row, sign int64) {
	t.Jobs[slices.Index(states, r.State)] += sign
	t.Retries += sign * int64(r.retries)
	t.Runs += sign * int64(r.runs)
	t.RunMicros += sign * r.runMicros
}

// Add adds another tally, or takes it out if sign is -1.
func (t *Tally) Add(other Tally, sign int64) {
	for code, n := range other.Jobs {
		t.Jobs[code] += sign * n
	}
	t.Retries += sign * other.Retries
	t.Runs += sign * other.Runs
	t.RunMicros += sign * other.RunMicros
}

// A QueueCount is a named queue's tally, and what is due in it at one moment.
type QueueCount struct {
	Tally
	settings.Queue
	due, longestDue int64
}

// AddDue counts n jobs, the first of which could have run at since, but for a pause.
func (c *QueueCount) AddDue(n, since, now int64) {
	c.due += n
	c.longestDue = max(c.longestDue, now-max(since, c.ResumedAt))
}

func (c *QueueCount) counts() projection.Counts {
	in := func(s projection.State) int64 { return c.Jobs[slices.Index(states, s)] }
	return projection.Counts{
		Queued: in(projection.Queued), Running: in(projection.Running), Retrying: in(projection.Retrying), Waiting: in(projection.Waiting),
		Succeeded: in(projection.Succeeded), Dead: in(projection.Dead), Cancelled: in(projection.Cancelled), Failed: in(projection.Failed),
		Paused: c.Paused, Due: c.due, OldestDue: eventlog.Seconds(c.longestDue), Retries: c.Retries,
		MeanRun: eventlog.Seconds(time.Duration(c.RunMicros/max(c.Runs, 1)) * time.Microsecond),
	}
}

// StatsOf sums up the named queues as of the event numbered seq.
func StatsOf(seq int64, queues map[string]*QueueCount) projection.Stats {
	stats := projection.Stats{Seq: seq, Queues: make(map[string]projection.Counts, len(queues))}
	var all QueueCount
	for name, c := range queues {
		if c.Tally != (Tally{}) || c.Paused {
			stats.Queues[name] = c.counts()
			all.Add(c.Tally, 1)
			all.due += c.due
			all.longestDue = max(all.longestDue, c.longestDue)
		}
	}
	stats.Counts = all.counts()
	return stats
}

// QueueCounts copies the counts of each named queue. Call [Index.Advance] first.
func (x *Index) QueueCounts(now time.Time) map[string]*QueueCount {
	queues := make(map[string]*QueueCount, len(x.queues))
	for name, q := range x.queues {
		c := &QueueCount{Tally: q.tally, Queue: q.Queue}
		if first := q.due.first(); first != nil {
			c.AddDue(int64(q.due.len()), first.DueSince(), now.UnixNano())
		}
		queues[name] = c
	}
	return queues
}

// A PrunedTally is what pruning has taken out of a named queue's tally.
type PrunedTally struct {
	Tally
	// Since is the Seq from which the index has known the queue. It forgets one that has no jobs and no holds.
	Since int64
}

// PrunedTallies copies that of each named queue.
func (x *Index) PrunedTallies() map[string]PrunedTally {
	pruned := make(map[string]PrunedTally, len(x.queues))
	for name, q := range x.queues {
		pruned[name] = q.pruned
	}
	return pruned
}

// LifetimeTallies copies each named queue's tally, with the jobs that were pruned.
func (x *Index) LifetimeTallies() map[string]Tally {
	tallies := make(map[string]Tally, len(x.queues))
	for name, q := range x.queues {
		tally := q.pruned.Tally
		tally.Add(q.tally, 1)
		tallies[name] = tally
	}
	return tallies
}
