package dashboard

import (
	"context"
	"errors"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A listing is one page of jobs.
type listing struct {
	*visit
	Jobs []queue.Job
	Next int64 // the first id of the next page, or 0
	Cut  bool  // time ran out, so more jobs may match
}

// list reads up to filter.Limit jobs, for at most limit.
func (v *visit) list(ctx context.Context, filter queue.Filter, limit time.Duration) (listing, error) {
	l := listing{visit: v}
	size := filter.Limit
	filter.Limit++
	err := v.briefly(ctx, limit, func(ctx context.Context) error {
		for job, err := range v.source.List(ctx, filter) {
			if err != nil {
				return err
			}
			if len(l.Jobs) == size {
				l.Next = job.ID
				break
			}
			l.Jobs = append(l.Jobs, job)
		}
		return nil
	})
	l.Cut = errors.Is(err, errSlow)
	if l.Cut {
		return l, nil
	}
	return l, err
}

// An excerpt is as much of a list as a page shows.
type excerpt[T any] struct {
	Items []T
	More  int // left out
}

func firstOf[T any](all []T, limit int) excerpt[T] {
	n := min(len(all), limit)
	return excerpt[T]{all[:n], len(all) - n}
}

// Total counts the items shown and those left out.
func (e excerpt[T]) Total() int { return len(e.Items) + e.More }
