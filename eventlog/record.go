package eventlog

import (
	"fmt"
	"time"
)

const recordVersion = 1

// A value's place in its list is its code on disk: append, never reorder.
var (
	kinds = []Kind{"", Enqueued, Claimed, Succeeded, Failed, Retried, Dead, Released, Cancelled, Noted, Announced, Pruned, RetentionSet, Settled,
		Unblocked, Paused, Resumed, LimitSet, ScheduleSet, ScheduleRemoved, ScheduleSkipped, SchemaSet, IDsSkipped}
	causes  = []Cause{"", CauseError, CausePanic, CauseTimeout, CauseLost, CauseUnknownTask, CauseBadPayload}
	reasons = []Reason{"", ReasonShutdown, ReasonSnooze, ReasonUndelivered, ReasonManual, ReasonAnnounced, ReasonExhausted, ReasonPermanent, ReasonParent, ReasonSalvage,
		ReasonCrash, ReasonRestore, ReasonDamage}
	noteKinds = []NoteKind{"", NoteStack, NoteLog, NoteProgress, NoteStep, NoteDuplicate, NoteSucceeded, NoteFailed}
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
	Int(c, &version)
	if version != recordVersion {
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
		e.jobFields(c)
	case ScheduleSet:
		c.Text(&e.Cron)
		c.Text(&e.Zone)
		e.jobFields(c)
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
		c.Bool(&e.Waiting)
	case Dead, Cancelled:
		Enum(c, &e.Reason, reasons)
		Int(c, &e.Subject)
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
		c.JSON(&e.Value)
		c.JSON(&e.Result)
		Enum(c, &e.Cause, causes)
		c.Text(&e.Error)
		c.Name(&e.Task)
		c.Text(&e.Idempotent)
		c.IDs(&e.Duplicates)
	case Announced:
		c.Name(&e.Task)
		c.Name(&e.Worker)
	case Pruned:
		Int(c, &e.NextJob)
		Int(c, &e.Horizon)
		e.Pruned.Fields(c)
		asJSON(c, &e.NextRuns, len(e.NextRuns) > 0)
		Enum(c, &e.Reason, reasons)
		Int(c, &e.Subject)
		e.Unsuccessful.Dead.Fields(c)
		e.Unsuccessful.Cancelled.Fields(c)
		asJSON(c, &e.Totals, e.Totals != nil)
	case IDsSkipped:
		Int(c, &e.Subject)
		Int(c, &e.NextJob)
		Enum(c, &e.Reason, reasons)
	case Settled:
		Int(c, &e.Subject)
	case Paused, Resumed:
		c.Name(&e.Queue)
	case LimitSet:
		c.Name(&e.Queue)
		c.Bool(&e.PerKey)
		Int(c, &e.Limit.Concurrency)
		Int(c, &e.Limit.Rate)
		c.Seconds(&e.Limit.Per)
	case ScheduleRemoved, ScheduleSkipped:
		e.scheduleFields(c)
		Int(c, &e.Subject)
	case SchemaSet:
		c.Name(&e.Task)
		c.JSON(&e.Schema)
	case RetentionSet:
		c.Seconds(&e.OlderThan)
		c.Bool(&e.Dead)
	}
}

func (e *record) jobFields(c *Codec) {
	c.Name(&e.Task)
	c.Name(&e.Queue)
	c.JSON(&e.Payload)
	Int(c, &e.MaxAttempts)
	e.Backoff.Fields(c)
	if e.Kind == Enqueued {
		c.time(&e.RunAt, e.Time)
	}
	Int(c, &e.Priority)
	c.Seconds(&e.Timeout)
	c.Text(&e.Key)
	c.Text(&e.Unique)
	c.Text(&e.Idempotent)
	c.IDs(&e.After)
	c.Bool(&e.Waiting)
	c.IDs(&e.Duplicates)
	e.scheduleFields(c)
	asJSON(c, &e.Headers, len(e.Headers) > 0)
	Int(c, &e.Seed)
}

func (e *record) scheduleFields(c *Codec) {
	c.Name(&e.Schedule)
	if e.Schedule != "" && e.Kind != ScheduleRemoved {
		c.time(&e.NextRun, e.Time)
	} else {
		c.int(0)
	}
}

// Fields implements [Record].
func (b *Backoff) Fields(c *Codec) {
	c.Seconds(&b.Base)
	c.Seconds(&b.Limit)
}
