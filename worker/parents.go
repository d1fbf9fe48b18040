package worker

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/queue"
)

// Parents yields the jobs that this one was enqueued [queue.After], in id order,
// each with its Result. An error is the last thing that it yields.
func (j *Job[T]) Parents(ctx context.Context) iter.Seq2[queue.Job, error] {
	return func(yield func(queue.Job, error) bool) {
		const page = 1024
		for ids := range slices.Chunk(j.ParentIDs, page) {
			if j.attempt == nil {
				break
			}
			for parent, err := range j.attempt.worker.queue.List(ctx, queue.Filter{IDs: ids}) {
				if err == nil && parent.ID != ids[0] {
					break
				}
				if !yield(parent, err) || err != nil {
					return
				}
				ids = ids[1:]
			}
			if len(ids) > 0 { // Only a job that had finished can lose its parents.
				yield(queue.Job{}, fmt.Errorf("parent job %d has been pruned: %w", ids[0], queue.ErrNotFound))
				return
			}
		}
	}
}

// ParentResults decodes the results of a job's parents, in id order. A parent
// without a result gives the zero V.
func ParentResults[V, T any](ctx context.Context, job *Job[T]) ([]V, error) {
	results := make([]V, 0, len(job.ParentIDs))
	for parent, err := range job.Parents(ctx) {
		if err != nil {
			return nil, err
		}
		var result V
		if parent.Result != nil {
			if err := jsonvalue.Decode(parent.Result, &result); err != nil {
				return nil, fmt.Errorf("the result of parent job %d does not fit %T: %w", parent.ID, result, err)
			}
		}
		results = append(results, result)
	}
	return results, nil
}
