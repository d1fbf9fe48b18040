package query

import (
	"slices"

	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// admitsState reports whether a job in state s can match.
func admitsState(f *projection.Filter, s projection.State) bool {
	return (!f.Unfinished || !s.Finished()) && s.Matches(f.State)
}

// admitsNames tests the parts of a row that never change.
func admitsNames(f *projection.Filter, r *index.Row) bool {
	return (f.Task == "" || f.Task == r.Task()) && (f.Queue == "" || f.Queue == r.Queue()) && (f.Key == "" || f.Key == r.Key()) &&
		(f.Parent == 0 || slices.Contains(r.Parents(), f.Parent))
}

// admitsMoment tests the parts that do.
func admitsMoment(f *projection.Filter, r *index.Row) bool {
	return admitsState(f, r.State) && (f.Since.IsZero() || !index.TimeOf(r.ChangedAt).Before(f.Since))
}
