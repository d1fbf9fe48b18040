// Package eventlog defines the events of a rewindq queue, and reads them from its file.
//
// Package projection folds events into jobs. To run a queue, use package queue.
package eventlog

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"
)

// A Limit holds back jobs. A field that is 0 does not.
type Limit struct {
	Concurrency int     `json:"concurrency,omitzero"`
	Rate        int     `json:"rate,omitzero"` // the most starts in any span of Per
	Per         Seconds `json:"per_seconds,omitzero"`
}

// An Event is one fact about a job or, if Job is 0, about the queue. The fields
// from Spec on are set only for the kinds named beside them. A schedule_set event
// also has the fields of the enqueued events that its ticks yield.
type Event struct {
	Seq  int64     `json:"seq"` // its place in the log, from 1; time never decides order
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Job  int64     `json:"job"`
	Prev int64     `json:"prev,omitzero"` // Seq of the job's previous event, or of the previous setting
	// Continued is set if the next event belongs to the same command.
	Continued bool `json:"continued,omitzero"`
	// Request is the id under which a client may send the command again.
	Request string `json:"request,omitzero"`

	// Spec is set on enqueued. Its Task is also set on announced and schema_set, its Queue on
	// paused, resumed and limit_set, and its MaxAttempts on a retried that grants attempts.
	Spec
	RunAt   time.Time `json:"run_at,omitzero"`  // enqueued, retried, released
	Waiting bool      `json:"waiting,omitzero"` // enqueued, retried: some parent has yet to succeed
	// Seed is a random number that the writer drew when it started. It is part of the job's UID.
	Seed int64 `json:"seed,omitzero"` // enqueued
	// Duplicates is for answering a Request again: each entry of its batch that
	// repeated a job, followed by that job's id.
	Duplicates []int64 `json:"duplicates,omitempty"`

	Attempt  int             `json:"attempt,omitzero"`   // claimed, succeeded, failed, released, noted
	Worker   string          `json:"worker,omitzero"`    // claimed, announced
	WorkerID string          `json:"worker_id,omitzero"` // claimed; unlike a name, never reused
	Version  string          `json:"version,omitzero"`   // claimed: the worker's build
	Result   json.RawMessage `json:"result,omitzero"`    // succeeded
	Cause    Cause           `json:"cause,omitzero"`     // failed
	Error    string          `json:"error,omitzero"`     // failed
	Reason   Reason          `json:"reason,omitzero"`    // released, retried, dead, cancelled, pruned

	Note   NoteKind        `json:"note,omitzero"`   // noted
	Number int             `json:"number,omitzero"` // noted: counts the attempt's notes from 1
	Text   string          `json:"text,omitzero"`   // noted
	Value  json.RawMessage `json:"value,omitzero"`  // noted
	Done   int64           `json:"done,omitzero"`   // noted
	Total  int64           `json:"total,omitzero"`  // noted

	Pruned  IDSet `json:"pruned,omitempty"`  // pruned: the jobs deleted
	NextJob int64 `json:"next_job,omitzero"` // pruned, ids_skipped: the lowest id not yet given out
	Horizon int64 `json:"horizon,omitzero"`  // pruned: from this Seq on, no event is missing
	// Unsuccessful, on pruned, holds those of the deleted jobs that had not succeeded.
	Unsuccessful Unsuccessful `json:"unsuccessful,omitzero"`
	// Totals, on pruned, holds the counters, to which the deleted jobs had added.
	Totals *Totals `json:"totals,omitzero"`
	// Folded is set on a pruned event that deletes no job, but the queue's own events before
	// that Seq, apart from those in Kept. Its Pruned repeats all that the deleted ones held.
	Folded int64 `json:"folded,omitzero"`
	Kept   IDSet `json:"kept,omitempty"`
	// NextRuns, on pruned, says where the schedules stand whose jobs it deletes.
	NextRuns  map[string]time.Time `json:"next_runs,omitempty"`
	OlderThan Seconds              `json:"older_than_seconds,omitzero"` // retention_set
	Dead      bool                 `json:"dead,omitzero"`               // retention_set
	// Subject is another job: the one settled, the parent that was cancelled, or
	// the one whose unique key made a schedule skip a tick. On ids_skipped, and the
	// pruned event of a salvage, it is the first of the ids, up to NextJob, that were passed over.
	Subject int64 `json:"subject,omitzero"`

	Limit    Limit           `json:"limit,omitzero"`    // limit_set
	PerKey   bool            `json:"per_key,omitzero"`  // limit_set
	Schema   json.RawMessage `json:"schema,omitzero"`   // schema_set; none removes it
	Schedule string          `json:"schedule,omitzero"` // the schedule_ kinds, and enqueued by a tick
	NextRun  time.Time       `json:"next_run,omitzero"` // of that schedule
	Cron     string          `json:"cron,omitzero"`     // schedule_set
	Zone     string          `json:"zone,omitzero"`     // schedule_set
}

// Unsuccessful tells the dead and the cancelled among some finished jobs.
type Unsuccessful struct {
	Dead      IDSet `json:"dead,omitempty"`
	Cancelled IDSet `json:"cancelled,omitempty"`
}

// UID returns, for an enqueued event, a UUID that no other job has in any queue or copy.
// Its first half mixes the seed with the time, and its second half is the job's id.
func (e *Event) UID() string {
	const version8, variant = 0x8000, 1 << 63
	mixed := uint64(e.Seed ^ e.Time.UnixMicro())
	var uid uuid.UUID
	binary.BigEndian.PutUint64(uid[:8], mixed>>12<<16|version8|mixed&0xfff)
	binary.BigEndian.PutUint64(uid[8:], variant|uint64(e.Job))
	return uid.String()
}

// FoldedAway returns the Seqs at which a pruned event deletes the queue's own events.
func (e *Event) FoldedAway() (seqs IDSet) {
	next := int64(1)
	for _, kept := range append(slices.Clip(e.Kept), IDRange{First: e.Folded}) {
		if kept.First > next {
			seqs = append(seqs, IDRange{next, kept.First - 1})
		}
		next = kept.Last + 1
	}
	return seqs
}
