package props_test

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

// A step is what a handler passes to worker.Step.
type step struct {
	Name, Value string
	Fails       bool
}

// A stepOutcome is what the handler sees of it.
type stepOutcome struct {
	Called bool
	Value  string
	Err    error
}

var errStepFailed = errors.New("the step failed")

// step is for a handler whose context had been cancelled with the cause stopped, if at all.
func (m *model) step(j *job, s step, stopped error) (outcome stepOutcome) {
	if slices.Contains(j.stepsTaken, s.Name) {
		return stepOutcome{Err: queue.ErrInvalid}
	}
	recorded := slices.IndexFunc(j.history, func(c queue.Change) bool { return c.Note == queue.NoteStep && c.Text == s.Name })
	switch {
	case recorded >= 0:
		_ = json.Unmarshal(j.history[recorded].Value, &outcome.Value) // The model wrote it.
	case stopped != nil:
		return stepOutcome{Err: stopped}
	case s.Fails:
		return stepOutcome{Called: true, Err: errStepFailed}
	default:
		outcome = stepOutcome{Called: true, Value: s.Value}
		j.notes++
		m.addToHistory(j, queue.Event{
			Kind: queue.EventNoted, Attempt: j.Attempts, Number: j.notes,
			Note: queue.NoteStep, Text: s.Name, Value: json.RawMessage(`"` + s.Value + `"`),
		})
	}
	j.stepsTaken = append(j.stepsTaken, s.Name)
	return outcome
}
