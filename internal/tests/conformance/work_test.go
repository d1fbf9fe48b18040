package conformance_test

import (
	"context"
	"errors"

	"github.com/rewindq/rewindq/worker"
)

var errBoom = errors.New("boom")

func succeed(context.Context, *rawJob) error { return nil }

// A gate is a handler that tells of each start and of its context's end, and
// returns only what the test gives it.
type gate struct {
	started chan int64
	stopped chan error
	outcome chan error
}

func (q *rig) startGate(task string, options ...worker.Option) (_ *gate, stop func()) {
	g := &gate{make(chan int64, 100), make(chan error, 100), make(chan error, 100)}
	stop = q.Start(q.WorkerFor(task, g.handle, options...))
	q.T.Cleanup(func() { close(g.outcome) })
	return g, stop
}

func (g *gate) handle(ctx context.Context, job *rawJob) error {
	defer context.AfterFunc(ctx, func() { g.stopped <- context.Cause(ctx) })()
	g.started <- job.ID
	return <-g.outcome
}
