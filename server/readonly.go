package server

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

var errReadOnlyToken = projection.Refuse(queue.ErrReadOnly, "this token is read-only; a change needs the server's other token")

// readOnly returns a view of q that refuses every change. The refusal lies below
// all routes and pages, so that none of them can forget it.
func readOnly(q *queue.Queue) *queue.Queue {
	return through(q, func(ctx context.Context, call backend.Call) error {
		if backend.Changes(call) {
			return errReadOnlyToken
		}
		return do(ctx, q, call)
	})
}
