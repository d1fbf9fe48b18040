package projection

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
)

// A Filter selects jobs. Each field that is set narrows it, so the zero Filter
// selects all.
type Filter struct {
	State      State     `json:"state,omitzero"` // [Failed] means retrying or dead
	Task       string    `json:"task,omitzero"`
	Queue      string    `json:"queue,omitzero"`
	Since      time.Time `json:"since,omitzero"` // last changed then or later
	Key        string    `json:"key,omitzero"`
	Parent     int64     `json:"parent,omitzero"`     // enqueued after that job
	Unfinished bool      `json:"unfinished,omitzero"` // not succeeded, dead or cancelled
	// Search is text to find in a job's payload or last error, in any case.
	Search string `json:"search,omitzero"`
	// IDs, unless nil, are the only jobs considered. An empty list matches none.
	IDs []int64 `json:"ids,omitzero"`

	From   int64 `json:"from,omitzero"`   // the first id to consider, in the list's direction
	Limit  int   `json:"limit,omitzero"`  // at most this many; 0 means no limit
	Newest bool  `json:"newest,omitzero"` // highest id first
}

// Check refuses a filter that names an unknown state or a negative limit.
func (f *Filter) Check() error {
	if f.State != "" && !slices.Contains(States(), f.State) {
		return errs.Invalid("unknown state %q; the states are %s", f.State, errs.List(States()))
	}
	if f.Limit < 0 || f.From < 0 || f.Parent < 0 {
		return errs.Invalid("the limit is %d, the first id %d and the parent %d; none can be negative", f.Limit, f.From, f.Parent)
	}
	return nil
}
