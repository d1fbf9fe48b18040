//go:build linux

package process_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
)

type verb string

const (
	enqueue verb = "enqueue"
	get     verb = "get"
	cancel  verb = "cancel"
	retry   verb = "retry"
)

// A call is a request and, once it has returned, its answer.
type call struct {
	Name   string
	Verb   verb
	Job    int64 // for an enqueue, part of the answer
	Answer answer
}

// An answer is one of these, or the state that a get found.
type answer string

const (
	unanswered answer = ""
	done       answer = "done"
	refused    answer = "refused"
	notFound   answer = "not found"
)

func callAtRandom(ctx context.Context, q *queue.Queue, p part) {
	verbs := []verb{enqueue, get, get, get, cancel, cancel, cancel, retry, retry, retry}
	var newest atomic.Int64
	inPairs(ctx, p, 4*time.Millisecond, func(random *rand.Rand, name string) {
		// All callers crowd around the newest few jobs, and the one that is yet to come.
		c := call{Name: name, Verb: verbs[random.IntN(len(verbs))], Job: max(1, newest.Load()+2-random.Int64N(4))}
		child.Say(child.Remark{Kind: called, Data: child.Encode(c)})
		c.make(context.Background(), q)
		child.Say(child.Remark{Kind: returned, Data: child.Encode(c)})
		if c.Answer != notFound && c.Job > newest.Load() {
			newest.Store(c.Job)
		}
	})
}

func (c *call) make(ctx context.Context, q *queue.Queue) {
	var job queue.Job
	var err error
	c.Answer = done
	switch c.Verb {
	case enqueue:
		job, err = timed.Enqueue(ctx, q, ticket{Batch: c.Name})
		c.Job = job.ID
	case get:
		job, err = q.Get(ctx, c.Job)
		c.Answer = answer(job.State)
	case cancel:
		err = q.Cancel(ctx, c.Job)
	case retry:
		err = q.Retry(ctx, c.Job)
	}
	switch {
	case errors.Is(err, queue.ErrNotFound):
		c.Answer = notFound
	case errors.Is(err, queue.ErrFinished), errors.Is(err, queue.ErrNotRetryable):
		c.Answer = refused
	default:
		child.Check(err)
	}
}
