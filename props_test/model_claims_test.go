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

// announce revives the jobs that failed because nobody handled their task.
func (m *model) announce(p profile) {
	for _, task := range p.Tasks {
		if m.announced[task] {
			continue
		}
		m.announced[task] = true
		for _, j := range m.where(func(j *job) bool { return j.Task == task && j.stranded && j.is(queue.Retrying, queue.Dead) }) {
			if holder := m.uniqueHolder(j.Task, j.Unique); holder == nil || holder == j {
				m.renewBudget(j)
				m.record(j, queue.Retrying, queue.Event{
					Kind: queue.EventRetried, Reason: queue.ReasonAnnounced, RunAt: m.samePlace(j),
					Spec: queue.Spec{MaxAttempts: j.MaxAttempts},
				})
			}
		}
	}
}

// renewBudget comes before the event that retries a job.
func (m *model) renewBudget(j *job) {
	j.MaxAttempts = j.Attempts + j.settings.maxAttempts
	j.losses, j.solo, j.stranded = 0, false, false
	if !j.is(queue.Retrying) { // Bringing a retry forward is not another.
		j.retries++
	}
}

// claim gives a worker the job that it should get next, or returns nil.
func (m *model) claim(p profile) *job {
	candidates := m.where(func(j *job) bool { return m.mayStart(j) && m.mayTake(p, j) })
	// All workers here share a process. When it is idle, suspects go first.
	if idle := m.first(func(j *job) bool { return j.inHand }) == nil; !idle {
		candidates = slices.DeleteFunc(candidates, func(j *job) bool { return j.solo })
	} else if slices.ContainsFunc(candidates, (*job).suspect) {
		candidates = slices.DeleteFunc(candidates, func(j *job) bool { return !j.suspect() })
	}
	if len(candidates) == 0 {
		return nil
	}
	j := slices.MinFunc(candidates, func(a, b *job) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.RunAt.Compare(b.RunAt), cmp.Compare(a.ID, b.ID))
	})
	j.inHand, j.watched, j.Worker, j.StartedAt = true, j.suspect(), p.Name, m.now
	j.Attempts++
	j.notes, j.stepsTaken = 0, nil
	m.countStart(j)
	m.claimed = append(m.claimed, j.ID)
	m.record(j, queue.Running, queue.Event{Kind: queue.EventClaimed, Attempt: j.Attempts, Worker: p.Name})
	return j
}

// mayStart holds every reason for a job to wait, whoever asks for it.
func (m *model) mayStart(j *job) bool {
	// A process that runs a suspect starts nothing else.
	busy := slices.ContainsFunc(m.jobs, func(other *job) bool { return other.watched })
	return j.dueAt(m.now) && !j.inHand && !busy && len(m.holds(j)) == 0
}

// A suspect may be what keeps killing its process.
func (j *job) suspect() bool {
	return j.solo || j.losses >= 2 || j.losses == 1 && j.Attempts+1 >= j.MaxAttempts
}

func (m *model) mayTake(p profile, j *job) bool {
	return (len(p.Queues) == 0 || slices.Contains(p.Queues, j.Queue)) &&
		(slices.Contains(p.Tasks, j.Task) || !m.announced[j.Task])
}
