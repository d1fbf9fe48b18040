package props_test

import (
	"maps"
	"slices"
	"sync/atomic"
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

	queues    map[string]queue.QueueSettings // by name, which they leave unset
	starts    []ratedStart
	schedules map[string]schedule
	schemas   map[string]schema // by task
	notices   []notice
	resumed   map[string]time.Time // when each queue's last pause ended
	badFrames *atomic.Int64        // each may have been acknowledged, so its ids are skipped
	restored  bool                 // from a backup, and no id has been given out since
	finishes  map[finish]int64
	causes    map[queue.Cause]int64
}

// A finish is what a counter of finished jobs counts.
type finish struct {
	queue, task string
	state       queue.State
}

type job struct {
	queue.Job
	settings settings
	history  []queue.Change

	inHand   bool // a handler has it, even if it has been cancelled since
	watched  bool // that handler got it as a suspect
	losses   int  // of its present budget of attempts
	solo     bool // it has an extra attempt, to run alone
	stranded bool // no handler has seen it since it last failed for want of one
	retries  int64
	runs     int64 // attempts whose handler succeeded or failed
	runTime  time.Duration

	notes      int      // of its latest attempt
	stepsTaken []string // likewise
}

func newModel(now time.Time) *model {
	return &model{
		now: now, announced: map[string]bool{},
		resumed: map[string]time.Time{}, finishes: map[finish]int64{}, causes: map[queue.Cause]int64{},
		queues: map[string]queue.QueueSettings{}, schedules: map[string]schedule{}, schemas: map[string]schema{},
	}
}

func (m *model) clone() *model {
	c := *m
	c.announced, c.jobs = maps.Clone(m.announced), nil
	c.queues, c.schedules, c.schemas = maps.Clone(m.queues), maps.Clone(m.schedules), maps.Clone(m.schemas)
	c.resumed, c.finishes, c.causes = maps.Clone(m.resumed), maps.Clone(m.finishes), maps.Clone(m.causes)
	for _, j := range m.jobs {
		copied := *j
		copied.history = slices.Clip(j.history)
		c.jobs = append(c.jobs, &copied)
	}
	return &c
}

func (m *model) find(id int64) (*job, error) {
	if j := m.first(func(j *job) bool { return j.ID == id }); j != nil {
		return j, nil
	}
	return nil, queue.ErrNotFound
}

// first returns nil if no job is wanted.
func (m *model) first(wanted func(*job) bool) *job {
	if i := slices.IndexFunc(m.jobs, wanted); i >= 0 {
		return m.jobs[i]
	}
	return nil
}

func (m *model) where(keep func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return !keep(j) })
}

// record moves a job to a state, and adds the event that says so to its history.
func (m *model) record(j *job, state queue.State, e queue.Event) {
	if e.Waiting {
		state = queue.Waiting
	}
	j.State, j.FinishedAt = state, time.Time{}
	if j.finished() {
		j.FinishedAt = m.now
		m.finishes[finish{j.Queue, j.Task, state}]++
	}
	if e.Kind == queue.EventFailed {
		m.causes[e.Cause]++
	}
	if !e.RunAt.IsZero() {
		j.RunAt = e.RunAt
	}
	m.addToHistory(j, e)
}

func (m *model) addToHistory(j *job, e queue.Event) {
	e.Job, e.Time, j.UpdatedAt = j.ID, m.now, m.now
	j.history = append(j.history, queue.Change{Event: e, Job: j.Job})
}

// transition returns an event that is no note, counting back from the latest, which is 0.
func (j *job) transition(back int) queue.Change {
	changes := slices.DeleteFunc(slices.Clone(j.history), func(c queue.Change) bool { return c.Kind == queue.EventNoted })
	return changes[len(changes)-1-back]
}

func (j *job) is(states ...queue.State) bool { return slices.Contains(states, j.State) }

func (j *job) finished() bool { return j.is(queue.Succeeded, queue.Dead, queue.Cancelled) }

func (j *job) pending() bool { return j.is(queue.Queued, queue.Retrying) }

// dueAt holds for a job that was due when it last changed, even if the clock was then set back.
func (j *job) dueAt(now time.Time) bool {
	return j.pending() && (!j.RunAt.After(now) || !j.RunAt.After(j.UpdatedAt))
}
