package main

import (
	"context"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

const (
	heldBytes   = 16 << 20
	jobOverhead = 512 // about what a job takes in memory besides its texts
	idsPerCall  = 1000
)

// newestJobs are found newest first and printed oldest first. To bound memory,
// only the ids are kept of those past heldBytes.
type newestJobs struct {
	held  []queue.Job
	older []int64
	more  bool // than the limit
}

func findNewest(ctx context.Context, v view, filter queue.Filter, limit int) (found newestJobs, err error) {
	filter.Newest, filter.Limit = true, max(limit, limit+1) // One more, unless that overflows.
	size := 0
	for job, err := range v.List(ctx, filter) {
		size += jobOverhead + len(job.Payload) + len(job.Result) + len(job.LastError)
		switch {
		case err != nil:
			return found, err
		case len(found.held)+len(found.older) == limit:
			found.more = true
		case size <= heldBytes:
			found.held = append(found.held, job)
		default:
			found.older = append(found.older, job.ID)
		}
	}
	slices.Reverse(found.held)
	slices.Reverse(found.older)
	return found, nil
}

func (n newestJobs) inOrder(ctx context.Context, v view, filter queue.Filter) iter.Seq2[queue.Job, error] {
	return func(yield func(queue.Job, error) bool) {
		for filter.IDs = range slices.Chunk(n.older, idsPerCall) {
			for job, err := range v.List(ctx, filter) {
				if !yield(job, err) || err != nil {
					return
				}
			}
		}
		each(n.held)(yield)
	}
}
