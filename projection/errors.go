package projection

import (
	"errors"
	"fmt"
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

// notFound returns the error for an id that names no job.
func notFound(id int64) error { return Refuse(ErrNotFound, "job %d not found", id) }

// An EntryError says which job of a batch of several got the batch refused.
type EntryError struct {
	Index int // from 0
	Of    int
	Err   error
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %d of %d: %v", e.Index+1, e.Of, e.Err) }
func (e *EntryError) Unwrap() error { return e.Err }

// InBatch says which of n jobs, counting from 0, an error is about.
func InBatch(err error, i, n int) error {
	if err == nil || n == 1 {
		return err
	}
	return &EntryError{i, n, err}
}
