package props_test

import (
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// settings are what a job's options come to.
type settings struct {
	queue       string
	priority    int
	maxAttempts int
	base, limit time.Duration // of the backoff
	timeout     time.Duration
	runAt       time.Time
}

func defaultSettings(now time.Time) settings {
	return settings{queue: "default", maxAttempts: 3, base: 5 * time.Second, limit: time.Hour, runAt: now}
}

func (m *model) enqueue(task string, payload json.RawMessage, s settings) queue.Job {
	m.lastID++
	j := &job{settings: s, Job: queue.Job{
		ID: m.lastID, Task: task, Queue: s.queue, Payload: payload,
		MaxAttempts: s.maxAttempts, Priority: s.priority, CreatedAt: m.now,
	}}
	e := queue.Event{
		Kind: queue.EventEnqueued, Task: task, Queue: s.queue, Payload: payload,
		MaxAttempts: s.maxAttempts, Priority: s.priority, Timeout: queue.Seconds(s.timeout), RunAt: s.runAt,
	}
	e.Backoff.Base, e.Backoff.Limit = queue.Seconds(s.base), queue.Seconds(s.limit)
	m.jobs = append(m.jobs, j)
	m.record(j, queue.Queued, e)
	return j.Job
}

func (m *model) retry(id int64) error {
	j, err := m.find(id)
	if err != nil {
		return err
	}
	if !j.is(queue.Dead, queue.Cancelled, queue.Retrying) {
		return queue.ErrNotRetryable
	}
	j.MaxAttempts, j.losses = j.Attempts+j.settings.maxAttempts, 0
	if !j.is(queue.Retrying) { // Bringing a retry forward is not another.
		j.retries++
	}
	m.record(j, queue.Retrying, queue.Event{
		Kind: queue.EventRetried, Reason: queue.ReasonManual, RunAt: m.now, MaxAttempts: j.MaxAttempts,
	})
	return nil
}

func (m *model) cancel(id int64) error {
	j, err := m.find(id)
	if err != nil {
		return err
	}
	if j.finished() {
		return queue.ErrFinished
	}
	m.record(j, queue.Cancelled, queue.Event{Kind: queue.EventCancelled})
	return nil
}

// prune returns the jobs that it deletes. One whose handler still runs is kept.
func (m *model) prune(options queue.PruneOptions) []*job {
	old := m.where(func(j *job) bool {
		return j.finished() && (options.Dead || !j.is(queue.Dead)) && !j.inHand && m.now.Sub(j.FinishedAt) >= options.OlderThan
	})
	if !options.DryRun {
		m.forget(old)
	}
	return old
}

func (m *model) forget(jobs []*job) {
	for _, gone := range jobs {
		m.jobs = m.where(func(j *job) bool { return j.ID != gone.ID })
	}
}
