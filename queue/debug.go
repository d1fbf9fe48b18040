package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

type (
	// An Explanation gives a job's ID, Task and State, and as Findings every reason why it is
	// in that state.
	Explanation = backend.Explanation
	// A Finding is one reason why a job is where it is. Why says it and Next says what would
	// move the job, in sentences that may change. Programs read Code, such as "paused",
	// "not_due", "key_order" or "no_worker".
	Finding = backend.Finding
	// An ErrorGroup is the failed attempts of one Task and Cause whose errors differ only in
	// ids and numbers, which Message masks; it keeps statuses and error codes. Of their Count,
	// Dead were their job's last. They span from First, at the event FirstSeq, to Last.
	// SampleJob is one of them, with its SampleError.
	ErrorGroup = projection.ErrorGroup
)

// Explain says why a job is in its state, and what would move it.
func (q *Queue) Explain(ctx context.Context, id int64) (Explanation, error) {
	call := &backend.Explain{ID: id}
	return answer(ctx, q, call, &call.Reply)
}

// An ErrorFilter selects failed attempts. The zero ErrorFilter selects all.
type ErrorFilter struct {
	State State // that their jobs are in now
	Task  string
	Queue string
	Since time.Time // that failed then or later
}

// Errors groups failed attempts by task, cause and message, largest group first.
// It reads the log from filter.Since on, in bounded memory.
func (q *Queue) Errors(ctx context.Context, filter ErrorFilter) ([]ErrorGroup, error) {
	call := &backend.Errors{State: filter.State, Task: filter.Task, Queue: filter.Queue, Since: filter.Since}
	return answer(ctx, q, call, &call.Reply.Groups)
}
