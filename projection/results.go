package projection

import "fmt"

// A BulkResult says what a change of many jobs came to.
type BulkResult struct {
	// Jobs is the number changed. For a cancel, that includes the jobs that waited for others.
	Jobs int64 `json:"jobs"`
	// Conflicts is the number that could not be retried because another job is in the way.
	Conflicts int64 `json:"conflicts"`
	// Reasons explains the first of those conflicts.
	Reasons []string `json:"reasons,omitempty"`
}

// Add sums two results, in bounded memory.
func (r *BulkResult) Add(other BulkResult) {
	const mostReasons = 20
	r.Jobs, r.Conflicts = r.Jobs+other.Jobs, r.Conflicts+other.Conflicts
	r.Reasons = append(r.Reasons, other.Reasons[:min(len(other.Reasons), mostReasons-len(r.Reasons))]...)
}

// An EntryError says which job of a batch of several got the batch refused.
type EntryError struct {
	Index int // from 0
	Of    int
	Err   error
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %d of %d: %v", e.Index+1, e.Of, e.Err) }

func (e *EntryError) Unwrap() error { return e.Err }
