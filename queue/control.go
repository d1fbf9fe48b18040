package queue

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
)

// Retry makes a dead, cancelled or retrying job due now, with as many attempts
// again as it was enqueued with. Its attempt numbers keep rising. For a job in
// any other state, Retry records nothing and returns [ErrNotRetryable]; if another
// job has taken its [Unique] key, [ErrConflict]. A job that was cancelled while it
// waited for others goes back to waiting, or is a conflict if one has been pruned.
func (q *Queue) Retry(ctx context.Context, id int64) error { return q.do(ctx, &backend.Retry{ID: id}) }

// Cancel ends a job. Once it returns nil, that fact is on disk, and even after a
// crash the job does not start again unless someone calls [Queue.Retry]. If it is
// running, its handler's context is cancelled, and what the handler returns is only
// noted in the job's history. The jobs that wait for it are cancelled too.
//
// For a finished job, Cancel records nothing and returns [ErrFinished].
func (q *Queue) Cancel(ctx context.Context, id int64) error {
	return q.do(ctx, &backend.Cancel{ID: id})
}
