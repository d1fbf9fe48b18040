package props_test

import (
	"slices"

	"github.com/rewindq/rewindq/queue"
)

// original returns the job that a request repeats, or nil.
func (m *model) original(task string, s settings) *job {
	if j := m.first(func(j *job) bool { return j.Task == task && j.holdsIdempotent(s.idempotent) }); j != nil {
		return j
	}
	return m.uniqueHolder(task, s.unique)
}

func (j *job) holdsIdempotent(key string) bool {
	return key != "" && slices.ContainsFunc(j.history, func(c queue.Change) bool { return c.Idempotent == key })
}

// absorb gives a job the idempotency key of a request that has met its unique key.
func (m *model) absorb(j *job, r request) {
	if key := r.settings.idempotent; key != "" && !j.holdsIdempotent(key) {
		note := queue.Event{Kind: queue.EventNoted, Note: queue.NoteDuplicate, Job: j.ID, Time: m.now, Spec: queue.Spec{Task: j.Task, Idempotent: key}}
		j.history = append(j.history, queue.Change{Event: note, Job: j.Job})
	}
}

func (m *model) uniqueHolder(task, key string) *job {
	return m.first(func(j *job) bool { return key != "" && j.Task == task && j.Unique == key && !j.finished() })
}
