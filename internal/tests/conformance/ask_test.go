package conformance_test

import (
	"iter"
	"testing"

	"github.com/rewindq/rewindq/queue"
)

// These are the queue's calls for a test that expects them to work.

func (q *rig) enqueue(task string, payload any, options ...queue.Option) queue.Job {
	q.t.Helper()
	job, err := q.Enqueue(q.ctx, task, payload, options...)
	q.ok(err)
	return job
}

// enqueueN adds jobs whose payloads count from 1.
func (q *rig) enqueueN(task string, n int, options ...queue.Option) {
	q.t.Helper()
	_, err := queue.NewTask[int64](task).EnqueueMany(q.ctx, q.Queue, upTo(int64(n)), options...)
	q.ok(err)
}

func (q *rig) get(id int64) queue.Job {
	q.t.Helper()
	job, err := q.Get(q.ctx, id)
	q.ok(err)
	return job
}

func (q *rig) wait(id int64) queue.Job {
	q.t.Helper()
	job, err := q.Wait(q.ctx, id)
	q.ok(err)
	return job
}

func (q *rig) stats() queue.Stats {
	q.t.Helper()
	stats, err := q.Stats(q.ctx)
	q.ok(err)
	return stats
}

func (q *rig) history(id int64) []queue.Change {
	q.t.Helper()
	history, err := q.History(q.ctx, id)
	q.ok(err)
	return history
}

func (q *rig) workers() []queue.WorkerStatus {
	q.t.Helper()
	workers, err := q.Workers(q.ctx)
	q.ok(err)
	return workers
}

func (q *rig) list(filter queue.Filter) []queue.Job {
	q.t.Helper()
	return collect(q.t, q.List(q.ctx, filter))
}

func (q *rig) events(from int64, options ...queue.EventOption) []queue.Event {
	q.t.Helper()
	return collect(q.t, q.Events(q.ctx, from, options...))
}

// follow returns a function that waits for the next event of the given kinds.
func (q *rig) follow(kinds ...queue.Kind) func() queue.Event {
	next, stop := iter.Pull2(q.Events(q.ctx, 0, queue.Follow(), queue.OfKind(kinds...)))
	q.t.Cleanup(stop)
	return func() queue.Event {
		q.t.Helper()
		event, err, _ := next()
		q.ok(err)
		return event
	}
}

func collect[T any](t *testing.T, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

func firstError[T any](items iter.Seq2[T, error]) error {
	for _, err := range items {
		if err != nil {
			return err
		}
	}
	return nil
}

func errorOf[T any](_ T, err error) error { return err }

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
