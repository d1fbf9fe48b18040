package engine

import (
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

func (e *Engine) listWorkers(c *backend.Workers) error {
	c.Reply.Workers = []backend.WorkerStatus{}
	return e.view(func(v *view) error {
		if e.config.ReadOnly {
			return nil // With no owner, nobody is connected.
		}
		var claims [][]*projection.Claim
		for _, m := range e.workers.members {
			silence := m.silence()
			c.Reply.Workers = append(c.Reply.Workers, backend.WorkerStatus{
				WorkerInfo: m.WorkerInfo, LastSeen: e.config.Now().Add(-silence), Silent: silence > silentAfter,
			})
			claims = append(claims, claimsOf(v.live, m.ID))
		}
		v.leaveMemory() // A claim's Seq, Job and Enqueued never change.
		for i := range claims {
			if err := v.describeClaims(&c.Reply.Workers[i], claims[i]); err != nil {
				return err
			}
		}
		slices.SortFunc(c.Reply.Workers, func(a, b backend.WorkerStatus) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
		})
		return nil
	})
}

func (v *view) describeClaims(status *backend.WorkerStatus, claims []*projection.Claim) error {
	status.Running = make([]backend.RunningJob, len(claims))
	for i, claim := range claims {
		var job, claimed eventlog.Event
		if err := cmp.Or(v.Event(claim.Enqueued, &job), v.Event(claim.Seq, &claimed)); err != nil {
			return err
		}
		status.Running[i] = backend.RunningJob{ID: claim.Job, Task: job.Task, Attempt: claimed.Attempt, StartedAt: claimed.Time}
		status.Name, status.Version = cmp.Or(status.Name, claimed.Worker), cmp.Or(status.Version, claimed.Version)
	}
	status.Tasks, status.Queues = append([]string{}, status.Tasks...), append([]string{}, status.Queues...)
	return nil
}
