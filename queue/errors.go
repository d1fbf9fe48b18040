package queue

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// An EntryError says that the entry at Index, from 0, got a batch Of several refused with
// Err. Find it with [errors.As], as a pointer.
type EntryError = projection.EntryError

// Test for these with [errors.Is]. They match whichever process answered the call.
var (
	// ErrInvalid means that a request is malformed or past a limit. Nothing was stored.
	ErrInvalid = projection.ErrInvalid
	// ErrNotFound means that the queue has no job with the given id.
	ErrNotFound = projection.ErrNotFound
	// ErrFinished means that a job cannot be cancelled because it has finished.
	ErrFinished = projection.ErrFinished
	// ErrNotRetryable means that a job is not dead, cancelled or retrying.
	ErrNotRetryable = projection.ErrNotRetryable
	// ErrConflict means that another job, which the error names, is in the way of a retry.
	ErrConflict = projection.ErrConflict
	// ErrUnauthorized means that a server did not accept the token.
	ErrUnauthorized = backend.ErrUnauthorized
	// ErrPruned means that the answer would need events that have been pruned.
	ErrPruned = backend.ErrPruned
	// ErrOutcomeUnknown means that a write may or may not have happened: its
	// context ended after it was sent, or the disk failed.
	ErrOutcomeUnknown = backend.ErrOutcomeUnknown
	// ErrUnavailable means that the queue cannot answer now, and may later.
	ErrUnavailable = backend.ErrUnavailable
	// ErrClosed means that the queue has been closed.
	ErrClosed = backend.ErrClosed
	// ErrReadOnly means that a write was asked of a queue opened with [ReadOnly].
	ErrReadOnly = backend.ErrReadOnly
	// ErrNotQueue means that a file holds something other than a queue.
	ErrNotQueue = eventlog.ErrNotQueue
	// ErrFormatTooNew means that a later release wrote the file.
	ErrFormatTooNew = eventlog.ErrFormatTooNew
	// ErrDamaged means that what the file holds cannot be what was written to it.
	ErrDamaged = eventlog.ErrDamaged
	// ErrMoved means that the file was deleted or replaced while it was open.
	ErrMoved = eventlog.ErrMoved
)
