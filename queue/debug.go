package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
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
