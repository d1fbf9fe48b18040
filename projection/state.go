// Package projection is the queue's state machine: what an event does to a job,
// which job is claimed next, and which events a command yields. It reads no
// clock and opens no file, so a replay rebuilds exactly what the live queue held.
//
// Programs that use a queue import package queue instead.
package projection

import (
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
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

// A state's place in this list is its code on disk: append, never reorder.
var states = []State{"", Queued, Running, Retrying, Succeeded, Dead, Cancelled, Waiting, Failed}

// States lists every state.
func States() []State { return slices.Clone(states[1:]) }

// Finished reports whether a job in this state stays in it unless someone retries it.
func (s State) Finished() bool { return s == Succeeded || s == Dead || s == Cancelled }

// claimable reports whether a job in this state may start once it is due.
func (s State) claimable() bool { return s == Queued || s == Retrying }

// Retryable reports whether a job in this state can be retried by hand.
func (s State) Retryable() bool { return s == Dead || s == Cancelled || s == Retrying }

// after is the table of legal transitions.
func (s State) after(e *eventlog.Event) (State, error) {
	var next State
	var legal bool
	switch e.Kind {
	case eventlog.Enqueued:
		next, legal = Queued, s == ""
	case eventlog.Unblocked:
		next, legal = Queued, s == Waiting
	case eventlog.Claimed:
		next, legal = Running, s.claimable()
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
			eventlog.ErrDamaged, e.Seq, e.Kind, e.Job, s)
	}
	return next, nil
}
