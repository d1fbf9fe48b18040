package props_test

import (
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// The model is the queue as its documentation describes it: a list of jobs, scanned
// for every answer. It borrows the product's data types and none of its logic.
type model struct {
	now       time.Time
	jobs      []*job // in id order
	lastID    int64
	announced map[string]bool // the tasks that some worker has handled
	claimed   []int64         // the job of each claim so far
}

type job struct {
	queue.Job
	settings settings
	history  []queue.Change

	inHand  bool // a handler has it, even if it has been cancelled since
	watched bool // that handler got it as a suspect
	losses  int  // of its present budget of attempts
	retries int64
	runs    int64 // attempts whose handler succeeded or failed
	runTime time.Duration
}

func newModel(now time.Time) *model { return &model{now: now, announced: map[string]bool{}} }

func (m *model) clone() *model {
	c := *m
	c.announced, c.jobs = maps.Clone(m.announced), nil
	for _, j := range m.jobs {
		c.jobs = append(c.jobs, new(*j))
	}
	return &c
}

func (m *model) find(id int64) (*job, error) {
	if i := slices.IndexFunc(m.jobs, func(j *job) bool { return j.ID == id }); i >= 0 {
		return m.jobs[i], nil
	}
	return nil, queue.ErrNotFound
}

func (m *model) where(keep func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return !keep(j) })
}

// record moves a job to a state, and adds the event that says so to its history.
func (m *model) record(j *job, state queue.State, e queue.Event) {
	e.Job, e.Time = j.ID, m.now
	j.State, j.UpdatedAt, j.FinishedAt = state, m.now, time.Time{}
	if j.finished() {
		j.FinishedAt = m.now
	}
	if !e.RunAt.IsZero() {
		j.RunAt = e.RunAt
	}
	j.history = append(j.history, queue.Change{Event: e, Job: j.Job})
}

func (j *job) is(states ...queue.State) bool { return slices.Contains(states, j.State) }

func (j *job) finished() bool { return j.is(queue.Succeeded, queue.Dead, queue.Cancelled) }

func (j *job) pending() bool { return j.is(queue.Queued, queue.Retrying) }

func (j *job) dueAt(now time.Time) bool { return j.pending() && !j.RunAt.After(now) }
