package props_test

import (
	"context"
	"errors"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A run is one call of RunOnce, whose handler blocks until it is given its ending.
// It ignores its context, so that other actions can come between a cancellation
// and its return.
type run struct {
	entered  chan *call
	ending   chan ending
	returned chan struct{}
	ran      bool  // set once returned is closed
	err      error // likewise

	stopWorker context.CancelFunc
	worker     *worker.Worker

	*call
	stopped error // the cause that its context should have
}

// A call is what a handler was given.
type call struct {
	ctx context.Context
	job *worker.Job[order]
}

func newWorker(q *queue.Queue, p profile, handler func(context.Context, *worker.Job[order]) error) *worker.Worker {
	// Grace and stop timeout count real time, which must decide nothing.
	w := worker.New(q, worker.Name(p.Name), worker.Queues(p.Queues...), worker.Concurrency(1),
		worker.Grace(time.Hour), worker.StopTimeout(time.Hour))
	for _, task := range p.Tasks {
		worker.Handle(w, queue.NewTask[order](task), handler)
	}
	return w
}

func startRun(q *queue.Queue, p profile) *run {
	ctx, stop := context.WithCancel(context.Background())
	r := &run{entered: make(chan *call, 1), ending: make(chan ending, 1), returned: make(chan struct{}), stopWorker: stop}
	r.worker = newWorker(q, p, func(ctx context.Context, job *worker.Job[order]) error {
		r.entered <- &call{ctx, job}
		return (<-r.ending).perform(job)
	})
	go func() {
		defer close(r.entered)
		defer close(r.returned)
		defer stop()
		r.ran, r.err = r.worker.RunOnce(ctx)
	}()
	return r
}

func (e ending) perform(job *worker.Job[order]) error {
	err := errors.New(e.Text)
	switch e.How {
	case returnsResult:
		return job.SetResult(e.Text)
	case returnsError:
		return err
	case panics:
		panic(e.Text)
	case givesUp:
		return worker.Permanent(err)
	case asksForRetry:
		return worker.RetryAfter(e.Wait, err)
	case asksForASnooze:
		return worker.Snooze(e.Wait)
	}
	return nil
}
