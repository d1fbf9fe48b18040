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

// Stored describes the jobs of a batch one at a time, since a batch can be large.
type Stored struct {
	receipt  *Receipt
	asked    []NewJob
	existing map[int64]*projection.Job
}

// Stored joins the receipt with what was asked for.
func (r *Receipt) Stored(asked []NewJob) (Stored, error) {
	if len(r.IDs) != len(asked) {
		return Stored{}, fmt.Errorf("the queue answered with %d ids for %d jobs", len(r.IDs), len(asked))
	}
	s := Stored{receipt: r, asked: asked}
	if len(r.Existing) > 0 {
		s.existing = make(map[int64]*projection.Job, len(r.Existing))
	}
	for i := range r.Existing {
		s.existing[r.Existing[i].ID] = &r.Existing[i]
	}
	return s, nil
}

// Describe fills job, which must be zero, as an entry was stored.
func (s Stored) Describe(entry int, job *projection.Job) (err error) {
	duplicate, existing := s.receipt.duplicate(entry), s.existing[s.receipt.IDs[entry]]
	if duplicate && existing != nil {
		*job = *existing
	} else {
		var e eventlog.Event
		s.receipt.fill(&e, s.asked, entry)
		err = job.Apply(&e)
	}
	job.Duplicate = duplicate
	return err
}

// Describe is [Stored.Describe] for all entries.
func (r *Receipt) Describe(asked []NewJob, jobs []projection.Job) error {
	stored, err := r.Stored(asked)
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = stored.Describe(i, &jobs[i])
	}
	return err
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
