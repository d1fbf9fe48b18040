package projection

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// Notes past these bounds are dropped.
const (
	MaxNotes     = 1000     // of one attempt, steps aside
	MaxSteps     = 10_000   // of one job
	MaxStepBytes = 64 << 20 // of all step values of one job; its worker keeps to this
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
		return Invalid("unknown kind of note %q; the kinds are %s", n.Kind, List(kinds))
	case n.Number < 1:
		return Invalid("a note's number is %d; an attempt's notes count from 1", n.Number)
	case (n.Kind == eventlog.NoteStep) != (len(n.Value) > 0):
		return Invalid("a step has a value, and no other note does")
	case n.Kind == eventlog.NoteStep:
		return cmp.Or(CheckName("step name", n.Text), CheckValue("step's value", n.Value))
	}
	return nil
}

// Note records n, unless it is a repeat or past a bound. Once a job is cancelled,
// only a finished step and the stack of a handler that will not stop are of interest.
func (d *Decider) Note(claim *Claim, n *Note) {
	step := n.Kind == eventlog.NoteStep
	if n.Number <= claim.Notes || !step && (claim.Remarks >= MaxNotes || claim.Lingering && n.Kind != eventlog.NoteStack) {
		return
	}
	job, err := d.job(claim.Job)
	if err != nil {
		d.Broken = err
		return
	}
	e := eventlog.Event{
		Kind: eventlog.Noted, Attempt: claim.Attempt, Number: n.Number, Note: n.Kind,
		Text: n.Text, Value: n.Value, Done: n.Done, Total: n.Total,
	}
	if !step {
		e.Text = CleanText(n.Text, MaxTextBytes)
	} else if job.steps >= MaxSteps {
		return
	}
	d.emit(job, &e)
	d.End()
}
