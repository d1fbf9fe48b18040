// Package errs holds the errors that callers can test for, and builds their messages.
package errs

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrInvalid means that a request is malformed or past a limit.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound means that the queue has no job with the given id.
	ErrNotFound = errors.New("no such job")
	// ErrFinished means that a job has already finished.
	ErrFinished = errors.New("the job has finished")
	// ErrNotRetryable means that a job is not dead, cancelled or retrying.
	ErrNotRetryable = errors.New("the job cannot be retried")
	// ErrConflict means that another job stands in the way of a retry.
	ErrConflict = errors.New("another job is in the way")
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

// A Refusal is an error with its own wording that matches Kind under [errors.Is].
type Refusal struct {
	Kind    error
	Message string
}

func (r *Refusal) Error() string { return r.Message }
func (r *Refusal) Unwrap() error { return r.Kind }

// Refuse returns a [Refusal].
func Refuse(kind error, format string, args ...any) error {
	return &Refusal{kind, fmt.Sprintf(format, args...)}
}

// Invalid returns a [Refusal] that matches [ErrInvalid].
func Invalid(format string, args ...any) error { return Refuse(ErrInvalid, format, args...) }

// NotFound returns the error for an id that names no job.
func NotFound(id int64) error { return Refuse(ErrNotFound, "job %d not found", id) }

// ErrUnknownParent matches both [ErrInvalid] and [ErrNotFound].
var ErrUnknownParent = Refuse(errors.Join(ErrInvalid, ErrNotFound), "no such parent job")

// List joins names for a message.
func List[T ~string](names []T) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words, ", ")
}

// Abandoned is the error of a write whose context ended after it was sent.
func Abandoned(ctx context.Context) error {
	return fmt.Errorf("%w, because the caller stopped waiting: %w", ErrOutcomeUnknown, ctx.Err())
}
