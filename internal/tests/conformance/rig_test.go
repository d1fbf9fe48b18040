package conformance_test

import (
	"iter"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// A rig is the kit's, with the verbs of this suite.
type rig struct{ *testqueue.Rig }

type rawJob = testqueue.Job

var epoch = testqueue.Epoch

// briefLease spares a test the full wait for a killed worker that was remote.
var briefLease = testqueue.Lease(4 * time.Second)

func newRig(t *testing.T, m mode, options ...queue.OpenOption) *rig {
	return &rig{testqueue.NewHosted(t, m.host, options...)}
}

func (q *rig) through(other *queue.Queue) *rig { return &rig{q.Through(other)} }

func jitter(fraction func() float64) queue.OpenOption {
	return func(c *backend.Config) { c.Jitter = fraction }
}

func (q *rig) expectNothingStored() {
	q.T.Helper()
	expect.Equal(q.T, "events stored", q.MustStats().Seq, 0)
	expect.Equal(q.T, "the next id", q.MustEnqueue("task", nil).ID, 1)
}

// follow returns a function that waits for the next event of the given kinds.
func (q *rig) follow(kinds ...queue.Kind) func() queue.Event {
	next, stop := iter.Pull2(q.Events(q.Ctx, 0, queue.Follow(), queue.OfKind(kinds...)))
	q.T.Cleanup(stop)
	return func() queue.Event {
		q.T.Helper()
		event, err, _ := next()
		q.OK(err)
		return event
	}
}

func firstError[T any](items iter.Seq2[T, error]) error {
	for _, err := range items {
		if err != nil {
			return err
		}
	}
	return nil
}

func ids(jobs []queue.Job) (ids []int64) {
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return ids
}

func upTo(n int64) (numbers []int64) {
	for i := range n {
		numbers = append(numbers, i+1)
	}
	return numbers
}
