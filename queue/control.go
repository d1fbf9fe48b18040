package queue

import (
	"context"

	"github.com/rewindq/rewindq/internal/backend"
)

// Retry makes a dead, cancelled or retrying job due now, with as many attempts
// again as it was enqueued with. Its attempt numbers keep rising. For a job in
// any other state, Retry records nothing and returns [ErrNotRetryable].
func (q *Queue) Retry(ctx context.Context, id int64) error { return q.do(ctx, &backend.Retry{ID: id}) }

// Cancel ends a job. Once it returns nil, that fact is on disk, and even after a
// crash the job does not start again unless someone calls [Queue.Retry]. If it is
// running, its handler's context is cancelled and whatever the handler returns is
// ignored. For a finished job, Cancel records nothing and returns [ErrFinished].
func (q *Queue) Cancel(ctx context.Context, id int64) error {
	return q.do(ctx, &backend.Cancel{ID: id})
}
