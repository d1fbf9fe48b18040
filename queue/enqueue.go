package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
)

// A Request asks [Queue.EnqueueMany] for one job.
type Request struct {
	Task string
	// Payload is encoded by encoding/json. A [json.RawMessage] keeps every byte
	// apart from white space. A struct that has fields, none of which is encoded,
	// is refused with [ErrInvalid].
	Payload any
	Options []Option
}

// Check returns the error that any queue would refuse the request with, or nil.
func (r Request) Check() error {
	var job rules.NewJob
	if err := r.fill(&job); err != nil {
		return err
	}
	return job.Check(time.Now())
}

func (r Request) fill(job *rules.NewJob) (err error) {
	job.Task = r.Task
	for _, option := range r.Options {
		if option == nil {
			return errs.Invalid("an option is nil")
		}
		if err := option(job); err != nil {
			return err
		}
	}
	job.Payload, err = jsonvalue.EncodeExact(r.Payload)
	if err != nil {
		return errs.Invalid("the payload cannot be stored as JSON: %v", err)
	}
	return nil
}

// Enqueue adds a job, and returns once it is on disk. An error means that nothing
// was stored, unless it is [ErrOutcomeUnknown].
func (q *Queue) Enqueue(ctx context.Context, task string, payload any, options ...Option) (Job, error) {
	var job [1]Job
	call, err := q.enqueue(ctx, 1, func(int) Request { return Request{task, payload, options} })
	if err == nil {
		err = call.Reply.Describe(call.Jobs, job[:])
	}
	return job[0], err
}

// EnqueueMany is [Queue.Enqueue] for many jobs in one commit: all are stored or
// none. It returns them in the order of the requests.
func (q *Queue) EnqueueMany(ctx context.Context, requests []Request) ([]Job, error) {
	return q.enqueueMany(ctx, len(requests), func(i int) Request { return requests[i] })
}

func (q *Queue) enqueueMany(ctx context.Context, n int, request func(i int) Request) ([]Job, error) {
	call, err := q.enqueue(ctx, n, request)
	if err != nil {
		return nil, err
	}
	jobs := make([]Job, n)
	if err := call.Reply.Describe(call.Jobs, jobs); err != nil {
		return nil, err
	}
	return jobs, nil
}

func (q *Queue) enqueue(ctx context.Context, n int, request func(i int) Request) (*backend.Enqueue, error) {
	if err := limits.CheckBatchSize(n, 0); err != nil {
		return nil, err
	}
	call := &backend.Enqueue{Jobs: make([]rules.NewJob, n)}
	for i, size := 0, 0; i < n; i++ {
		if err := request(i).fill(&call.Jobs[i]); err != nil {
			return nil, limits.InBatch(err, i, n)
		}
		if len(call.Jobs[i].Payload) > limits.MaxValueBytes { // To split the batch would not help.
			return nil, limits.InBatch(limits.CheckValue("payload", call.Jobs[i].Payload), i, n)
		}
		size += call.Jobs[i].Size()
		if err := limits.CheckBatchSize(n, size); err != nil {
			return nil, err
		}
	}
	return call, q.do(ctx, call)
}
