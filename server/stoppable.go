package server

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// servingKey leads from a request's context to one that ends when its server begins to stop.
type servingKey struct{}

var errStopping = projection.Refuse(queue.ErrClosed, "the server is stopping; try again")

// stoppable returns a view of q whose waiting calls do not hold up a stop.
func stoppable(q *queue.Queue) *queue.Queue {
	return through(q, func(ctx context.Context, call backend.Call) error {
		serving, served := ctx.Value(servingKey{}).(context.Context)
		if waiter, waits := call.(backend.Waiter); !served || !waits || *waiter.Patience() == 0 {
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
