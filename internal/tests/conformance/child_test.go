package conformance_test

import (
	"context"
	"flag"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestMain(m *testing.M) {
	child.Check(flag.Set("test.parallel", "8")) // Much of a test's time goes to syncs and leases.
	child.Main(func() int { return runInModes(m) }, play)
}

// A part is what a child process is killed in, and where.
type part struct {
	During  activity
	Address string
}

type activity string

const (
	oneJob     activity = "one job" // which it cancels first, if its payload is true
	secondStep activity = "second step"
	bulkRetry  activity = "bulk retry" // just after its first commit
)

func play(ctx context.Context, p part) {
	var options []queue.OpenOption
	if p.During != oneJob {
		options = append(options, testqueue.StoppedAt(epoch))
	}
	if p.During == bulkRetry {
		options = append(options, testqueue.AroundCommits(func(commit func() error) error {
			defer child.Stall(ctx)
			return commit()
		}))
	}
	q := expect.Must(queue.Open(p.Address, options...))
	w := worker.New(q)
	switch p.During {
	case bulkRetry:
		expect.Must(q.RetryAll(ctx, queue.Filter{}))
		return
	case secondStep:
		testqueue.Handle(w, "task", twoSteps(func(step string) (string, error) {
			if step == "ship" {
				child.Stall(ctx)
			}
			return "child", nil
		}))
	case oneJob:
		worker.Handle(w, queue.NewTask[bool]("task"), func(_ context.Context, job *worker.Job[bool]) error {
			if job.Payload {
				child.Check(q.Cancel(ctx, job.ID))
			}
			child.Stall(ctx)
			return nil
		})
	}
	expect.Must(w.RunOnce(ctx))
}

// killDuring has a child process take the rig's place, and kills it once it has stalled.
// A bulk retry stalls in the rig's host instead, if there is one.
func (q *rig) killDuring(a activity) {
	q.T.Helper()
	q.OK(q.Close())
	defer q.Connect()
	var hostStalled atomic.Bool
	killed := make(chan struct{})
	defer close(killed)
	if a == bulkRetry {
		undo := q.WrapNextCommit(func(commit func() error) error {
			err := commit()
			hostStalled.Store(true)
			<-killed
			return err
		})
		defer undo()
	}
	victim := child.Play(q.T, string(a), part{a, q.Address})
	stalled := func() bool { return hostStalled.Load() || len(victim.Said(child.Stalled)) > 0 }
	expect.Eventually(q.T, "the child has stalled", func() bool { return victim.HasExited() || stalled() })
	victim.Kill()
	expect.Equal(q.T, "the child had stalled", stalled(), true)
}
