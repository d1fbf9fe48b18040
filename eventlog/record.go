package eventlog

import (
	"fmt"
	"time"
)

const recordVersion = 1

// A value's place in its list is its code on disk: append, never reorder.
var (
	kinds     = []Kind{"", Enqueued, Claimed, Succeeded, Failed, Retried, Dead, Released, Cancelled, Noted, Announced, Pruned, RetentionSet, Settled}
	causes    = []Cause{"", CauseError, CausePanic, CauseTimeout, CauseLost, CauseUnknownTask, CauseBadPayload}
	reasons   = []Reason{"", ReasonShutdown, ReasonSnooze, ReasonUndelivered, ReasonManual, ReasonAnnounced, ReasonExhausted, ReasonPermanent}
	noteKinds = []NoteKind{"", NoteStack, NoteLog, NoteProgress}
)

// Kinds lists every kind of event.
func Kinds() []Kind { return append([]Kind(nil), kinds[1:]...) }

// Causes lists every cause of failure.
func Causes() []Cause { return append([]Cause(nil), causes[1:]...) }

// record is an event as the file holds it. Its Seq is the key.
type record Event

// Fields lists the stored fields. A kind only ever gains fields, at its end.
func (e *record) Fields(c *Codec) {
	version := recordVersion
	if Int(c, &version); version != recordVersion {
		c.fail(fmt.Errorf("%w: a record has version %d", ErrFormatTooNew, version))
	}
	Enum(c, &e.Kind, kinds)
	c.time(&e.Time, time.Unix(0, 0))
	Int(c, &e.Job)
	Offset(c, &e.Prev, e.Seq)
	c.Bool(&e.Continued)
	c.Text(&e.Request)

	switch e.Kind {
	case Enqueued:
		c.Name(&e.Task)
		c.Name(&e.Queue)
		c.JSON(&e.Payload)
		Int(c, &e.MaxAttempts)
		e.Backoff.Fields(c)
		c.time(&e.RunAt, e.Time)
		Int(c, &e.Priority)
		c.Seconds(&e.Timeout)
	case Claimed:
		Int(c, &e.Attempt)
		c.Name(&e.Worker)
		c.Name(&e.WorkerID)
		c.Name(&e.Version)
	case Succeeded:
		Int(c, &e.Attempt)
		c.JSON(&e.Result)
	case Failed:
		Int(c, &e.Attempt)
		Enum(c, &e.Cause, causes)
		c.Text(&e.Error)
	case Retried:
		c.time(&e.RunAt, e.Time)
		Enum(c, &e.Reason, reasons)
		Int(c, &e.MaxAttempts)
	case Dead, Cancelled:
		Enum(c, &e.Reason, reasons)
	case Released:
		Int(c, &e.Attempt)
		c.time(&e.RunAt, e.Time)
		Enum(c, &e.Reason, reasons)
	case Noted:
		Int(c, &e.Attempt)
		Int(c, &e.Number)
		Enum(c, &e.Note, noteKinds)
		c.Text(&e.Text)
		Int(c, &e.Done)
		Int(c, &e.Total)
	case Announced:
		c.Name(&e.Task)
		c.Name(&e.Worker)
	case Pruned:
		Int(c, &e.NextJob)
		Int(c, &e.Horizon)
		e.Pruned.Fields(c)
	case Settled:
		Int(c, &e.Subject)
	case RetentionSet:
		c.Seconds(&e.OlderThan)
		c.Bool(&e.Dead)
	}
}

// Fields implements [Record].
func (b *Backoff) Fields(c *Codec) {
	c.Seconds(&b.Base)
	c.Seconds(&b.Limit)
}
