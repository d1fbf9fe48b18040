package queue

import "github.com/rewindq/rewindq/internal/errs"

// Test for these with [errors.Is]. They match whichever process answered the call.
var (
	// ErrInvalid means that a request is malformed or past a limit. Nothing was stored.
	ErrInvalid = errs.ErrInvalid
	// ErrNotFound means that the queue has no job with the given id.
	ErrNotFound = errs.ErrNotFound
	// ErrFinished means that a job cannot be cancelled because it has finished.
	ErrFinished = errs.ErrFinished
	// ErrNotRetryable means that a job is not dead, cancelled or retrying.
	ErrNotRetryable = errs.ErrNotRetryable
	// ErrConflict means that another job, which the error names, is in the way of a retry.
	ErrConflict = errs.ErrConflict
	// ErrUnauthorized means that a server did not accept the token.
	ErrUnauthorized = errs.ErrUnauthorized
	// ErrPruned means that the answer would need events that have been pruned.
	ErrPruned = errs.ErrPruned
	// ErrOutcomeUnknown means that a write may or may not have happened: its
	// context ended after it was sent, or the disk failed.
	ErrOutcomeUnknown = errs.ErrOutcomeUnknown
	// ErrUnavailable means that the queue cannot answer now, and may later.
	ErrUnavailable = errs.ErrUnavailable
	// ErrClosed means that the queue has been closed.
	ErrClosed = errs.ErrClosed
	// ErrReadOnly means that a write was asked of a queue opened with [ReadOnly].
	ErrReadOnly = errs.ErrReadOnly
	// ErrNotQueue means that a file holds something other than a queue.
	ErrNotQueue = errs.ErrNotQueue
	// ErrFormatTooNew means that a later release wrote the file.
	ErrFormatTooNew = errs.ErrFormatTooNew
	// ErrDamaged means that what the file holds cannot be what was written to it.
	ErrDamaged = errs.ErrDamaged
	// ErrMoved means that the file was deleted or replaced while it was open.
	ErrMoved = errs.ErrMoved
)
