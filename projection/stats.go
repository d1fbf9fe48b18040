package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Counts describes the jobs that one named queue, or all of them, keeps.
type Counts struct {
	Queued    int64 `json:"queued"`
	Running   int64 `json:"running"`
	Retrying  int64 `json:"retrying"`
	Waiting   int64 `json:"waiting"`
	Succeeded int64 `json:"succeeded"`
	Dead      int64 `json:"dead"`
	Cancelled int64 `json:"cancelled"`
	Failed    int64 `json:"failed"` // always 0: the commit that fails a job also retries or ends it

	Paused    bool             `json:"paused,omitzero"`    // of a named queue
	Due       int64            `json:"due"`                // queued or retrying jobs whose time has come
	OldestDue eventlog.Seconds `json:"oldest_due_seconds"` // the longest that one of them has waited since it could have run
	Retries   int64            `json:"retries"`
	MeanRun   eventlog.Seconds `json:"mean_run_seconds"` // of attempts whose handler succeeded or failed
}

// Total is the number of jobs in all states.
func (c Counts) Total() int64 {
	return c.Queued + c.Running + c.Retrying + c.Waiting + c.Succeeded + c.Dead + c.Cancelled
}

// Stats describes the whole queue as of the event numbered Seq.
type Stats struct {
	Counts
	Seq       int64             `json:"seq"`
	Queues    map[string]Counts `json:"queues"`
	FileBytes int64             `json:"file_bytes,omitzero"` // unset for a past point
	// Horizon is the Seq from which the log is complete, or 0 if nothing was ever
	// pruned. It is unset for a past point.
	Horizon int64 `json:"horizon,omitzero"`
}

// A Tally is the sum of what some jobs add to their queue's statistics.
type Tally struct {
	Jobs                     [9]int64 // by the code of their state
	Retries, Runs, RunMicros int64
}

func stateCode(s State) int {
	code := 0
	for states[code] != s {
		code++
	}
	return code
}

// count adds a job to the tally, or takes it out if sign is -1.
func (t *Tally) count(r *Row, sign int64) {
	t.Jobs[stateCode(r.State)] += sign
	t.Retries += sign * int64(r.retries)
	t.Runs += sign * int64(r.runs)
	t.RunMicros += sign * r.runMicros
}

func (t *Tally) add(other Tally, sign int64) {
	for code, n := range other.Jobs {
		t.Jobs[code] += sign * n
	}
	t.Retries += sign * other.Retries
	t.Runs += sign * other.Runs
	t.RunMicros += sign * other.RunMicros
}

// A census is a tally and what is due at one moment.
type census struct {
	Tally
	due, longestDue int64
	paused          bool
	resumedAt       int64
}

// follow takes over what a queue's settings say.
func (c *census) follow(q *namedQueue) { c.paused, c.resumedAt = q.paused, q.resumedAt }

// addDue counts n jobs, the first of which could have run at since, but for a pause.
func (c *census) addDue(n, since, now int64) {
	c.due += n
	c.longestDue = max(c.longestDue, now-max(since, c.resumedAt))
}

func (c *census) counts() Counts {
	in := func(s State) int64 { return c.Jobs[stateCode(s)] }
	return Counts{
		Queued: in(Queued), Running: in(Running), Retrying: in(Retrying), Waiting: in(Waiting),
		Succeeded: in(Succeeded), Dead: in(Dead), Cancelled: in(Cancelled), Failed: in(Failed),
		Paused: c.paused, Due: c.due, OldestDue: eventlog.Seconds(c.longestDue), Retries: c.Retries,
		MeanRun: eventlog.Seconds(time.Duration(c.RunMicros/max(c.Runs, 1)) * time.Microsecond),
	}
}

func statsOf(seq int64, queues map[string]*census) Stats {
	stats := Stats{Seq: seq, Queues: make(map[string]Counts, len(queues))}
	var all census
	for name, c := range queues {
		if c.Tally != (Tally{}) || c.paused {
			stats.Queues[name] = c.counts()
			all.add(c.Tally, 1)
			all.due, all.longestDue = all.due+c.due, max(all.longestDue, c.longestDue)
		}
	}
	stats.Counts = all.counts()
	return stats
}

// Stats takes time in proportion to the number of queues, not of jobs.
func (l *Live) Stats(now time.Time) Stats {
	l.Advance(now)
	queues := make(map[string]*census, len(l.queues))
	for name, q := range l.queues {
		c := &census{Tally: q.tally}
		c.follow(q)
		if first := q.due.first(); first != nil {
			c.addDue(int64(q.due.len()), first.dueSince(), now.UnixNano())
		}
		queues[name] = c
	}
	stats := statsOf(l.seq, queues)
	stats.Horizon = l.pruning.Horizon
	return stats
}
