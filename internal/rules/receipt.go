package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// A Receipt says what became of a batch of new jobs. Entries count from 0.
type Receipt struct {
	IDs        []int64          `json:"ids"` // by entry
	CreatedAt  time.Time        `json:"created_at"`
	Seed       int64            `json:"seed"`                 // of the new jobs' UIDs
	Waiting    []int            `json:"waiting,omitempty"`    // the entries that wait for other jobs
	Duplicates []int            `json:"duplicates,omitempty"` // the entries whose id is that of an earlier job
	Existing   []projection.Job `json:"existing,omitempty"`   // those earlier jobs, each once
}

// parentsOf returns an entry's parents in id order, each once.
func (r *Receipt) parentsOf(n *NewJob) []int64 {
	if len(n.After)+len(n.AfterEntries) == 0 {
		return nil
	}
	parents := slices.Clone(n.After)
	for _, entry := range n.AfterEntries {
		parents = append(parents, r.IDs[entry])
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

func (r *Receipt) duplicate(entry int) bool {
	_, found := slices.BinarySearch(r.Duplicates, entry)
	return found
}

// Describe fills jobs, which must be zero, as they were stored, given what was asked for.
func (r *Receipt) Describe(asked []NewJob, jobs []projection.Job) error {
	if len(r.IDs) != len(asked) {
		return fmt.Errorf("the queue answered with %d ids for %d jobs", len(r.IDs), len(asked))
	}
	existing := map[int64]*projection.Job{}
	for i := range r.Existing {
		existing[r.Existing[i].ID] = &r.Existing[i]
	}
	var e eventlog.Event
	for i := range asked {
		duplicate := r.duplicate(i)
		if duplicate && existing[r.IDs[i]] != nil {
			jobs[i] = *existing[r.IDs[i]]
		} else {
			r.fill(&e, asked, i)
			if err := jobs[i].Apply(&e); err != nil {
				return err
			}
		}
		jobs[i].Duplicate = duplicate
	}
	return nil
}

// duplicatePairs lists each duplicate entry and then its id, for the batch's first event.
func (r *Receipt) duplicatePairs() (pairs []int64) {
	for _, entry := range r.Duplicates {
		pairs = append(pairs, int64(entry), r.IDs[entry])
	}
	return pairs
}

// ReceiptOf rebuilds the receipt of a batch of n entries from its first event, and
// the ids of those of its jobs that were waiting.
func ReceiptOf(first *eventlog.Event, n int, waiting map[int64]bool) Receipt {
	r := Receipt{CreatedAt: first.Time, Seed: first.Seed}
	pairs, next := first.Duplicates, first.Job
	for entry := range n {
		if len(pairs) >= 2 && pairs[0] == int64(entry) {
			r.IDs = append(r.IDs, pairs[1])
			r.Duplicates = append(r.Duplicates, entry)
			pairs = pairs[2:]
			continue
		}
		r.IDs = append(r.IDs, next)
		if waiting[next] {
			r.Waiting = append(r.Waiting, entry)
		}
		next++
	}
	return r
}

// fill sets all that an entry decides of its enqueued event. Events are large, so it
// works in place, and e can be used for one entry after another.
func (r *Receipt) fill(e *eventlog.Event, asked []NewJob, entry int) {
	n := &asked[entry]
	e.Kind, e.Job, e.Seed = eventlog.Enqueued, r.IDs[entry], r.Seed
	e.Time, e.RunAt = r.CreatedAt, n.runAt(r.CreatedAt)
	e.Spec = n.spec()
	e.After = r.parentsOf(n)
	_, e.Waiting = slices.BinarySearch(r.Waiting, entry)
}
