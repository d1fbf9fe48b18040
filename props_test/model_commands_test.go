package props_test

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/store/wal"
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
	trial := m.clone()
	if _, err := trial.enqueueEntries(batch); err != nil {
		return nil, err
	}
	m.skipIDs()
	return m.enqueueEntries(batch)
}

// skipIDs comes before new jobs. It passes over the ids that may have been given out elsewhere.
func (m *model) skipIDs() {
	m.lastID += m.badFrames.Swap(0) * wal.MaxFrameEvents
	if !m.restored {
		return
	}
	m.restored = false
	if next := int64(m.now.Sub(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)) / 250); next > m.lastID+1 {
		m.lastID = next - 1
	} else {
		m.lastID += 1e9
	}
}

func (m *model) enqueueEntries(batch []request) (jobs []queue.Job, err error) {
	lastOld := m.lastID
	for _, r := range batch {
		j, err := m.enqueueEntry(r, jobs, lastOld)
		if err != nil {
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
		m.absorb(original, r)
		duplicate := original.Job
		duplicate.Duplicate = true
		return duplicate, nil
	}
	after, err := m.parentsOf(r, earlier, lastOld)
	if err != nil {
		return queue.Job{}, err
	}
	return m.add(r, queue.Event{Spec: queue.Spec{After: after}}), nil
}

func (s settings) spec(task string, payload json.RawMessage) queue.Spec {
	return queue.Spec{
		Task: task, Queue: s.queue, Payload: payload, MaxAttempts: s.maxAttempts, Priority: s.priority,
		Backoff: eventlog.Backoff{Base: queue.Seconds(s.base), Limit: queue.Seconds(s.limit)}, Timeout: queue.Seconds(s.timeout),
		Key: s.key, Unique: s.unique, Idempotent: s.idempotent,
	}
}

// add makes a job. Its event e comes with the job's parents or schedule, if any.
func (m *model) add(r request, e queue.Event) queue.Job {
	m.lastID++
	spec := r.settings.spec(r.task, r.payload)
	spec.After = e.After
	j := &job{settings: r.settings, Job: queue.Job{ID: m.lastID, CreatedAt: m.now, Schedule: e.Schedule, Spec: spec}}
	e.Kind, e.Spec, e.RunAt, e.Waiting = queue.EventEnqueued, spec, r.settings.runAt, len(m.awaited(j)) > 0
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
	waits := len(m.awaited(j)) > 0
	m.renewBudget(j)
	m.record(j, queue.Retrying, queue.Event{
		Kind: queue.EventRetried, Reason: queue.ReasonManual, RunAt: m.now.Add(delay), Waiting: waits,
		Spec: queue.Spec{MaxAttempts: j.MaxAttempts},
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

// prune returns the jobs that it deletes. It keeps those that a handler or a rate still
// needs, and the parents of each kept job that has not succeeded.
func (m *model) prune(options queue.PruneOptions) (old []*job) {
	for _, j := range slices.Backward(m.jobs) {
		needsIt := func(child *job) bool {
			return slices.Contains(child.After, j.ID) && !child.is(queue.Succeeded) && !slices.Contains(old, child)
		}
		needed := j.inHand || m.first(needsIt) != nil || m.inRateWindow(j)
		if j.finished() && (options.Dead || !j.is(queue.Dead)) && !needed && m.now.Sub(j.UpdatedAt) >= options.OlderThan {
			old = append(old, j)
		}
	}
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
