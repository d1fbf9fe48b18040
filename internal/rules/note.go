package rules

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
)

// A Note is something that a running attempt adds to its job's history.
type Note struct {
	Claim int64 `json:"claim"`
	// Number counts the attempt's notes from 1, so that one sent twice is stored once.
	Number int               `json:"number"`
	Kind   eventlog.NoteKind `json:"note"`
	Text   string            `json:"text,omitzero"`
	Value  json.RawMessage   `json:"value,omitzero"` // of a step, which Text names
	Done   int64             `json:"done,omitzero"`
	Total  int64             `json:"total,omitzero"`
}

// Check refuses a note of an unknown kind, or without a number.
func (n *Note) Check() error {
	kinds := []eventlog.NoteKind{eventlog.NoteLog, eventlog.NoteProgress, eventlog.NoteStack, eventlog.NoteStep}
	switch {
	case !slices.Contains(kinds, n.Kind):
		return errs.Invalid("unknown kind of note %q; the kinds are %s", n.Kind, errs.List(kinds))
	case n.Number < 1:
		return errs.Invalid("a note's number is %d; an attempt's notes count from 1", n.Number)
	case (n.Kind == eventlog.NoteStep) != (len(n.Value) > 0):
		return errs.Invalid("a step has a value, and no other note does")
	case n.Kind == eventlog.NoteStep:
		return cmp.Or(limits.CheckName("step name", n.Text), limits.CheckValue("step's value", n.Value))
	}
	return nil
}

// Note records n, unless it is a repeat or past a bound. Once a job is cancelled,
// only a finished step and the stack of a handler that will not stop are of interest.
func (r *Rules) Note(claim *index.Claim, n *Note) ([]eventlog.Event, error) {
	if n.Number <= claim.Notes {
		return nil, nil
	}
	e := eventlog.Event{
		Kind: eventlog.Noted, Attempt: claim.Attempt, Number: n.Number, Note: n.Kind,
		Text: n.Text, Value: n.Value, Done: n.Done, Total: n.Total,
	}
	if n.Kind == eventlog.NoteStep {
		if job, err := r.State.Job(claim.Job); err != nil || len(job.Steps()) >= limits.MaxSteps {
			return nil, err
		}
		return r.of(claim.Job, e), nil
	}
	if claim.OtherNotes >= limits.MaxNotes || claim.Cancelled && n.Kind != eventlog.NoteStack {
		return nil, nil
	}
	e.Text = limits.CleanText(n.Text, limits.MaxTextBytes)
	return r.of(claim.Job, e), nil
}
