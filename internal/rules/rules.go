// Package rules decides what a command does. Given the state, each rule returns
// events or a refusal. It changes nothing, and reads no clock and no file.
package rules

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/projection"
)

// State is all that the rules can look up.
type State interface {
	// Job returns a job's whole row, and StateOf only its state, which is cheaper.
	Job(id int64) (*index.Row, error)
	StateOf(id int64) (projection.State, error)
	// AwaitsParents reports whether some parent of a job has yet to succeed.
	AwaitsParents(child *index.Job) (bool, error)
	// Children holds a job's unfinished children, and may hold others and repeats.
	Children(id int64) []*index.Job
	// UniqueHolder and IdempotentHolder return the job that has a key, or 0.
	UniqueHolder(key index.TaskKey) int64
	IdempotentHolder(key index.TaskKey) (int64, error)
	// Summary must not be changed.
	Summary() *index.Summary
}

// Rules holds what the rules need besides a command. The events that a rule returns lack
// their Seq, Time and Prev, and are valid until the next rule is called.
type Rules struct {
	State  State
	Now    time.Time      // in UTC
	Jitter func() float64 // from 0 up to 1
	Seed   int64          // of the UIDs of new jobs

	events []eventlog.Event
}

// of returns events as those of a job or, if its id is 0, of the queue.
func (r *Rules) of(job int64, events ...eventlog.Event) []eventlog.Event {
	r.events = append(r.events[:0], events...)
	for i := range r.events {
		r.events[i].Job = job
	}
	return r.events
}

// after returns the time that is wait from now, or the last that can be stored.
func (r *Rules) after(wait time.Duration) time.Time {
	return r.Now.Add(min(max(wait, 0), limits.Latest.Sub(r.Now)))
}

// samePlace is a run time that is due at once and keeps the job's place in line.
func (r *Rules) samePlace(job *index.Row) time.Time {
	return index.TimeOf(min(job.RunAt, r.Now.UnixNano()))
}
