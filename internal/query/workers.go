package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// A WorkerRegistry knows the workers of a queue's owner.
type WorkerRegistry interface {
	// Connected returns copies, without their claims.
	Connected() []Worker
	// TaskLeft is when a worker for a task last left, or zero.
	TaskLeft(task string) time.Time
}

// A Worker is one that is connected, or still holds claims.
type Worker struct {
	projection.WorkerInfo
	Silence time.Duration // how long it has been out of touch
	claims  []*index.Claim
}

// silent allows far longer than a healthy worker is between exchanges.
func (w *Worker) silent() bool { return w.Silence > 2*time.Second }

func (w *Worker) handles(task string) bool { return slices.Contains(w.Tasks, task) }
func (w *Worker) serves(queue string) bool {
	return len(w.Queues) == 0 || slices.Contains(w.Queues, queue)
}

// workers needs the view to be locked. Of their claims, only the fields that never change may be read later.
func (v *View) workers() []Worker {
	if v.Workers == nil {
		return nil
	}
	workers := v.Workers.Connected()
	for i := range workers {
		workers[i].claims = slices.Collect(maps.Values(v.Live.ClaimsOf(workers[i].ID)))
	}
	return workers
}

// Workers lists the workers that are connected, and what each is running.
func Workers(_ context.Context, s Source, c *backend.Workers) error {
	return s.View(func(v *View) error {
		workers := v.workers()
		v.Unlock()
		c.Reply.Workers = make([]projection.WorkerStatus, len(workers))
		for i, w := range workers {
			c.Reply.Workers[i] = projection.WorkerStatus{WorkerInfo: w.WorkerInfo, LastSeen: s.Now().Add(-w.Silence), Silent: w.silent()}
			if err := v.describeClaims(&c.Reply.Workers[i], index.SortClaims(w.claims)); err != nil {
				return err
			}
		}
		slices.SortFunc(c.Reply.Workers, func(a, b projection.WorkerStatus) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
		})
		return nil
	})
}

func (v *View) describeClaims(status *projection.WorkerStatus, claims []*index.Claim) error {
	status.Running = make([]projection.RunningJob, len(claims))
	for i, claim := range claims {
		var job, claimed eventlog.Event
		if err := cmp.Or(v.Event(claim.Enqueued, &job), v.Event(claim.Seq, &claimed)); err != nil {
			return err
		}
		status.Running[i] = projection.RunningJob{ID: claim.Job, Task: job.Task, Attempt: claimed.Attempt, StartedAt: claimed.Time}
		status.Name, status.Version = cmp.Or(status.Name, claimed.Worker), cmp.Or(status.Version, claimed.Version)
	}
	status.Tasks, status.Queues = append([]string{}, status.Tasks...), append([]string{}, status.Queues...)
	return nil
}
