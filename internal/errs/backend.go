package errs

import (
	"context"
	"errors"
	"fmt"
)

var (
	// ErrClosed means that the queue has been closed.
	ErrClosed = errors.New("the queue is closed")
	// ErrReadOnly means that a write was asked of a queue opened read-only.
	ErrReadOnly = errors.New("the queue is open read-only")
	// ErrOutcomeUnknown means that a write may or may not have happened.
	ErrOutcomeUnknown = errors.New("the outcome is unknown")
	// ErrUnauthorized means that a server did not accept the token.
	ErrUnauthorized = errors.New("the server did not accept the token")
	// ErrPruned means that the answer would need events that have been pruned.
	ErrPruned = errors.New("that part of the history has been pruned")
	// ErrUnavailable means that the queue cannot answer now, and may later.
	ErrUnavailable = errors.New("the queue is unavailable")
)

// Abandoned is the error of a write whose context ended after it was sent.
func Abandoned(ctx context.Context) error {
	return fmt.Errorf("%w, because the caller stopped waiting: %w", ErrOutcomeUnknown, ctx.Err())
}
