package props_test

import (
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

// A profile says what a worker takes.
type profile struct {
	Name   string
	Tasks  []string
	Queues []string // none means all
}

// announce wakes the jobs that failed because nobody handled their task.
func (m *model) announce(p profile) {
	for _, task := range p.Tasks {
		if m.announced[task] {
			continue
		}
		m.announced[task] = true
		for _, j := range m.where(func(j *job) bool { return j.Task == task && j.awaitsWorker(m) }) {
			m.record(j, queue.Retrying, queue.Event{Kind: queue.EventRetried, Reason: queue.ReasonAnnounced, RunAt: m.now})
		}
	}
}

func (j *job) awaitsWorker(m *model) bool {
	return j.is(queue.Retrying) && j.RunAt.After(m.now) && j.transition(1).Cause == queue.CauseUnknownTask
}

// claim gives a worker the job that it should get next, or returns nil.
func (m *model) claim(p profile) *job {
	candidates := m.where(func(j *job) bool { return m.mayStart(j) && m.mayTake(p, j) })
	if len(candidates) == 0 {
		return nil
	}
	j := slices.MinFunc(candidates, func(a, b *job) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.RunAt.Compare(b.RunAt), cmp.Compare(a.ID, b.ID))
	})
	j.Attempts++
	j.inHand, j.watched, j.Worker, j.StartedAt = true, j.suspect(), p.Name, m.now
	j.notes, j.stepsTaken = 0, nil
	m.countStart(j)
	m.claimed = append(m.claimed, j.ID)
	m.record(j, queue.Running, queue.Event{Kind: queue.EventClaimed, Attempt: j.Attempts, Worker: p.Name})
	return j
}

// mayStart holds every reason for a job to wait, whoever asks for it.
func (m *model) mayStart(j *job) bool {
	// All workers here share a process, which runs one suspect at a time.
	busy := slices.ContainsFunc(m.jobs, func(other *job) bool { return other.watched })
	return j.dueAt(m.now) && !j.inHand && (!j.suspect() || !busy) && len(m.holds(j)) == 0
}

// A suspect may be what keeps killing its process.
func (j *job) suspect() bool { return j.losses >= 2 }

func (m *model) mayTake(p profile, j *job) bool {
	return (len(p.Queues) == 0 || slices.Contains(p.Queues, j.Queue)) &&
		(slices.Contains(p.Tasks, j.Task) || !m.announced[j.Task])
}
