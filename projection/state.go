// Package projection folds a queue's events into jobs, and defines what a queue reports
// about them. It reads no clock and opens no file, so a fold gives what the queue held.
//
// To run a queue, use package queue.
package projection

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
)

// State is where a job stands.
type State string

// The states of a job.
const (
	Queued    State = "queued"
	Running   State = "running"
	Retrying  State = "retrying"
	Succeeded State = "succeeded"
	Dead      State = "dead"
	Cancelled State = "cancelled"
	Waiting   State = "waiting"
	Failed    State = "failed"
)

// States lists every state. Its order is part of the file format.
func States() []State {
	return []State{Queued, Running, Retrying, Succeeded, Dead, Cancelled, Waiting, Failed}
}

// Finished reports whether a job in this state stays in it unless someone retries it.
func (s State) Finished() bool { return s == Succeeded || s == Dead || s == Cancelled }

// Claimable reports whether a job in this state may start once it is due.
func (s State) Claimable() bool { return s == Queued || s == Retrying }

// Retryable reports whether a job in this state can be retried by hand.
func (s State) Retryable() bool { return s == Dead || s == Cancelled || s == Retrying }

// After returns the state that an event leads to, or an error if it cannot happen in s.
func (s State) After(e *eventlog.Event) (State, error) {
	var next State
	var legal bool
	switch e.Kind {
	case eventlog.Enqueued:
		next, legal = Queued, s == ""
	case eventlog.Unblocked:
		next, legal = Queued, s == Waiting
	case eventlog.Claimed:
		next, legal = Running, s.Claimable()
	case eventlog.Succeeded:
		next, legal = Succeeded, s == Running
	case eventlog.Failed:
		next, legal = Failed, s == Running
	case eventlog.Retried:
		next, legal = Retrying, s == Failed || s.Retryable()
	case eventlog.Dead:
		next, legal = Dead, s == Failed
	case eventlog.Released:
		next, legal = Queued, s == Running
	case eventlog.Cancelled:
		next, legal = Cancelled, s != "" && !s.Finished()
	case eventlog.Noted:
		// A handler can outlive its job's cancellation, and even a retry after that.
		next, legal = s, s == Running || s == Cancelled || s == Retrying
		if e.Note == eventlog.NoteDuplicate {
			legal = s != "" && !s.Finished()
		}
	}
	if e.Waiting {
		next = Waiting
	}
	if !legal {
		return s, fmt.Errorf("%w: event %d (%s) cannot happen to job %d in state %q",
			errs.ErrDamaged, e.Seq, e.Kind, e.Job, s)
	}
	return next, nil
}

// Matches reports whether a job in this state is selected by the State of a [Filter].
func (s State) Matches(want State) bool {
	return want == "" || want == s || want == Failed && (s == Retrying || s == Dead)
}
