package props_test

import (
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

	key, unique, idempotent string
}

func defaultSettings(now time.Time) settings {
	return settings{queue: "default", maxAttempts: 3, base: 5 * time.Second, limit: time.Hour, runAt: now}
}

// enqueue stores all of a batch or nothing.
func (m *model) enqueue(batch []request) (jobs []queue.Job, err error) {
	before := *m
	for _, r := range batch {
		j, err := m.enqueueEntry(r, jobs, before.lastID)
		if err != nil {
			m.jobs, m.lastID = before.jobs, before.lastID
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func (m *model) enqueueEntry(r request, earlier []queue.Job, lastOld int64) (queue.Job, error) {
	if !m.schemas[r.task].admits(r.payload) {
		return queue.Job{}, queue.ErrInvalid
	}
	// A request that is sent again gets its job, whatever has become of the parents.
	if original := m.original(r.task, r.settings); original != nil {
		duplicate := original.Job
		duplicate.Duplicate = true
		return duplicate, nil
	}
	after, err := m.parentsOf(r, earlier, lastOld)
	if err != nil {
		return queue.Job{}, err
	}
	return m.add(r, queue.Event{After: after}), nil
}

// add makes a job. Its event e comes with the job's parents or schedule, if any.
func (m *model) add(r request, e queue.Event) queue.Job {
	m.lastID++
	s := r.settings
	j := &job{settings: s, Job: queue.Job{
		ID: m.lastID, Task: r.task, Queue: s.queue, Payload: r.payload,
		MaxAttempts: s.maxAttempts, Priority: s.priority, CreatedAt: m.now,
		Key: s.key, Unique: s.unique, Idempotent: s.idempotent, After: e.After, Schedule: e.Schedule,
	}}
	e.Kind, e.Task, e.Queue, e.Payload = queue.EventEnqueued, r.task, s.queue, r.payload
	e.MaxAttempts, e.Priority, e.Timeout, e.RunAt = s.maxAttempts, s.priority, queue.Seconds(s.timeout), s.runAt
	e.Backoff.Base, e.Backoff.Limit = queue.Seconds(s.base), queue.Seconds(s.limit)
	e.Key, e.Unique, e.Idempotent, e.Waiting = s.key, s.unique, s.idempotent, len(m.awaited(j)) > 0
	m.jobs = append(m.jobs, j)
	m.record(j, queue.Queued, e)
	return j.Job
}

func (m *model) retry(id int64, delay time.Duration) error {
	j, err := m.find(id)
	if err != nil {
		return err
	}
	if !j.is(queue.Dead, queue.Cancelled, queue.Retrying) {
		return queue.ErrNotRetryable
	}
	if holder := m.uniqueHolder(j.Task, j.Unique); holder != nil && holder != j {
		return queue.ErrConflict
	}
	waits, err := m.waitsAgain(j)
	if err != nil {
		return err
	}
	j.MaxAttempts, j.losses = j.Attempts+j.settings.maxAttempts, 0
	if !j.is(queue.Retrying) { // Bringing a retry forward is not another.
		j.retries++
	}
	m.record(j, queue.Retrying, queue.Event{
		Kind: queue.EventRetried, Reason: queue.ReasonManual, RunAt: m.now.Add(delay), MaxAttempts: j.MaxAttempts, Waiting: waits,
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
	m.cancelChildren(j)
	return nil
}

// prune returns the jobs that it deletes. It keeps those that a handler, a child or a rate still needs.
func (m *model) prune(options queue.PruneOptions) []*job {
	old := m.where(func(j *job) bool {
		needed := j.inHand || len(m.unfinishedChildren(j)) > 0 || m.inRateWindow(j)
		return j.finished() && (options.Dead || !j.is(queue.Dead)) && !needed && m.now.Sub(j.FinishedAt) >= options.OlderThan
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
