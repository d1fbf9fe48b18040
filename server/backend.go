package server

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/queue"
)

func do(ctx context.Context, q *queue.Queue, call backend.Call) error {
	return backend.HandleOf(q).Backend.Do(ctx, call)
}

// through returns a view of q whose calls are carried out by f.
func through(q *queue.Queue, f backendFunc) *queue.Queue {
	return backend.New[queue.Queue](f, backend.HandleOf(q).Config)
}

type backendFunc func(context.Context, backend.Call) error

func (f backendFunc) Do(ctx context.Context, call backend.Call) error { return f(ctx, call) }

// Close leaves the queue to whoever opened it.
func (backendFunc) Close() error { return nil }

var errReadOnlyToken = errs.Refuse(queue.ErrReadOnly, "this token is read-only; a change needs the server's other token")

// readOnly returns a view of q that refuses every change. The refusal lies below
// all routes and pages, so that none of them can forget it.
func readOnly(q *queue.Queue) *queue.Queue {
	return through(q, func(ctx context.Context, call backend.Call) error {
		if calls.Changes(call) {
			return errReadOnlyToken
		}
		return do(ctx, q, call)
	})
}

// servingKey leads from a request's context to one that ends when its server begins to stop.
type servingKey struct{}

var errStopping = errs.Refuse(queue.ErrClosed, "the server is stopping; try again")

// stoppable returns a view of q whose waiting calls do not hold up a stop.
func stoppable(q *queue.Queue) *queue.Queue {
	return through(q, func(ctx context.Context, call backend.Call) error {
		serving, served := ctx.Value(servingKey{}).(context.Context)
		if waiter, waits := call.(backend.Waiter); !served || !waits || *waiter.MaxWait() == 0 {
			return do(ctx, q, call)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()
		err := do(ctx, q, call)
		if err != nil && serving.Err() != nil {
			return errStopping
		}
		return err
	})
}
