package projection

import "github.com/rewindq/rewindq/eventlog"

// MaxNotes bounds the notes of one attempt. Later ones are dropped.
const MaxNotes = 1000

// A Note is something that a running attempt adds to its job's history.
type Note struct {
	Claim int64 `json:"claim"`
	// Number counts the attempt's notes from 1, so that one sent twice is stored once.
	Number int               `json:"number"`
	Kind   eventlog.NoteKind `json:"note"`
	Text   string            `json:"text,omitzero"`
	Done   int64             `json:"done,omitzero"`
	Total  int64             `json:"total,omitzero"`
}

// Check refuses a note of an unknown kind, or without a number.
func (n *Note) Check() error {
	if n.Kind != eventlog.NoteLog && n.Kind != eventlog.NoteProgress && n.Kind != eventlog.NoteStack {
		return Invalid("unknown kind of note %q; the kinds are log, progress, stack", n.Kind)
	}
	if n.Number < 1 {
		return Invalid("a note's number is %d; an attempt's notes count from 1", n.Number)
	}
	return nil
}

// Note records n, unless it is a repeat or past the bound. Once a job is
// cancelled, only the stack of a handler that will not stop is of interest.
func (d *Decider) Note(claim *Claim, n *Note) {
	if n.Number <= claim.Notes || n.Number > MaxNotes || claim.Lingering && n.Kind != eventlog.NoteStack {
		return
	}
	job, err := d.job(claim.Job)
	if err != nil {
		d.Broken = err
		return
	}
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Noted, Attempt: claim.Attempt, Number: n.Number, Note: n.Kind,
		Text: CleanText(n.Text, MaxTextBytes), Done: n.Done, Total: n.Total,
	})
	d.End()
}
