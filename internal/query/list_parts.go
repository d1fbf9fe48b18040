package query

import (
	"cmp"
	"context"
	"iter"

	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/projection"
)

// fillInParallel goes on with a page whose jobs are few and far between.
func (l *listing) fillInParallel(ctx context.Context, s Source) error {
	read := func(part *listing, emit func([]projection.Job) bool) error {
		for !part.walk.Done {
			if err := cmp.Or(ctx.Err(), s.View(part.step)); err != nil {
				return err
			}
			if part.full() || part.walk.Done {
				if !emit(part.jobs) {
					break
				}
				part.jobs, part.bytes = nil, 0
			}
		}
		return nil
	}
	for jobs, err := range inParallel(l.parts(ctx, s), read) {
		if err != nil {
			return err
		}
		for i := range jobs {
			if l.full() {
				l.walk.Next, l.walk.Done = jobs[i].ID, false
				return nil
			}
			l.add(&jobs[i])
		}
	}
	return nil
}

// parts yields a listing for each of the next ranges of ids, and moves the walk past it. A range begins at a job, since ids can leap.
func (l *listing) parts(ctx context.Context, s Source) iter.Seq2[*listing, error] {
	return func(yield func(*listing, error) bool) {
		for range pageParts {
			rest := checkpoint.Walk{Next: l.walk.Next, End: l.walk.End, Down: l.walk.Down, Wanted: l.walk.Wanted}
			first, err := FirstRow(ctx, s, rest)
			if err != nil {
				yield(nil, err)
				return
			}
			l.walk.Done = first.ID == 0 || first.First > l.upTo && !l.Newest
			if l.walk.Done {
				return
			}
			rest.Next, rest.End = first.ID, first.ID+partIDs
			if l.Newest {
				rest.End = max(first.ID-partIDs, l.walk.End)
			}
			l.walk.Next, l.walk.Done = rest.End, rest.End == l.walk.End
			part := &listing{Filter: l.Filter, walk: rest, stretch: StretchRows, search: newSearch(l.Search), upTo: l.upTo, limit: l.limit}
			if !yield(part, nil) || l.walk.Done {
				return
			}
		}
	}
}
