package server

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

func do(ctx context.Context, q *queue.Queue, call backend.Call) error {
	return (*backend.Handle)(q).Backend().Do(ctx, call)
}

// through returns a view of q whose calls are carried out by f.
func through(q *queue.Queue, f backendFunc) *queue.Queue {
	return (*queue.Queue)(backend.NewHandle(f, (*backend.Handle)(q).Config()))
}

type backendFunc func(context.Context, backend.Call) error

func (f backendFunc) Do(ctx context.Context, call backend.Call) error { return f(ctx, call) }

// Close leaves the queue to whoever opened it.
func (backendFunc) Close() error { return nil }
