package props_test

import (
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
)

func (m *model) list(f queue.Filter) (jobs []queue.Job) {
	for _, j := range m.where(func(j *job) bool { return j.matches(f) }) {
		jobs = append(jobs, j.Job)
	}
	if f.Newest {
		slices.Reverse(jobs)
	}
	if f.Limit > 0 && len(jobs) > f.Limit {
		return jobs[:f.Limit]
	}
	return jobs
}

func (j *job) matches(f queue.Filter) bool {
	mentions := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.Search)) }
	return (f.State == "" || j.is(f.State) || f.State == queue.Failed && j.is(queue.Retrying, queue.Dead)) &&
		(f.Task == "" || f.Task == j.Task) &&
		(f.Queue == "" || f.Queue == j.Queue) &&
		(f.Key == "" || f.Key == j.Key) &&
		(!f.Unfinished || !j.finished()) &&
		(f.IDs == nil || slices.Contains(f.IDs, j.ID)) &&
		!j.UpdatedAt.Before(f.Since) &&
		(mentions(string(j.Payload)) || mentions(j.LastError))
}

// stats leaves Seq unset: the model does not number events.
func (m *model) stats() queue.Stats {
	stats := queue.Stats{Counts: m.count(m.jobs), Queues: map[string]queue.Counts{}}
	for _, j := range m.jobs {
		if _, counted := stats.Queues[j.Queue]; !counted {
			stats.Queues[j.Queue] = m.count(m.where(func(other *job) bool { return other.Queue == j.Queue }))
		}
	}
	for name, set := range m.queues {
		if counts := stats.Queues[name]; set.Paused {
			counts.Paused = true
			stats.Queues[name] = counts
		}
	}
	return stats
}

func (m *model) count(jobs []*job) (c queue.Counts) {
	counters := map[queue.State]*int64{
		queue.Queued: &c.Queued, queue.Running: &c.Running, queue.Retrying: &c.Retrying, queue.Waiting: &c.Waiting,
		queue.Succeeded: &c.Succeeded, queue.Dead: &c.Dead, queue.Cancelled: &c.Cancelled,
	}
	var runs int64
	var runTime time.Duration
	for _, j := range jobs {
		*counters[j.State]++
		c.Retries += j.retries
		runs, runTime = runs+j.runs, runTime+j.runTime
		if j.dueAt(m.now) {
			c.Due++
			couldRun := slices.MaxFunc([]time.Time{j.RunAt, j.UpdatedAt, m.resumed[j.Queue]}, time.Time.Compare)
			c.OldestDue = max(c.OldestDue, queue.Seconds(m.now.Sub(couldRun)))
		}
	}
	if runs > 0 {
		c.MeanRun = queue.Seconds(runTime / time.Duration(runs))
	}
	return c
}
