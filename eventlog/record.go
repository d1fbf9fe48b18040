package eventlog

import (
	"fmt"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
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

// Encode appends an event to dst as the file holds it: its Seq, its fields and a checksum.
func Encode(dst []byte, e *Event) ([]byte, error) {
	return codec.NoTable.Append(dst, codec.IntKey(e.Seq), (*record)(e))
}

// Decode fills e from what [Encode] has written, and keeps no part of stored.
func Decode(stored []byte, e *Event) error {
	key := codec.Key(stored[:min(codec.SeqSize, len(stored))])
	*e = Event{Seq: key.Int()}
	if err := codec.NoTable.Decode(key, stored[len(key):], (*record)(e)); err != nil {
		return errs.BadRecord(errs.ErrDamaged, fmt.Sprint("event ", e.Seq), err)
	}
	return nil
}

// A record is an event as the file holds it. Its Seq is the key.
type record Event

// Fields lists the stored fields. A kind only ever gains fields, at its end.
func (e *record) Fields(c *codec.Codec) {
	version := recordVersion
	codec.Int(c, &version)
	if version != recordVersion {
		c.Fail(fmt.Errorf("%w: a record has version %d", errs.ErrFormatTooNew, version))
	}
	codec.Enum(c, &e.Kind, kinds)
	c.Time(&e.Time, time.Unix(0, 0))
	codec.Int(c, &e.Job)
	codec.Offset(c, &e.Prev, e.Seq)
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
		codec.Int(c, &e.Attempt)
		c.Name(&e.Worker)
		c.Name(&e.WorkerID)
		c.Name(&e.Version)
	case Succeeded:
		codec.Int(c, &e.Attempt)
		c.JSON(&e.Result)
	case Failed:
		codec.Int(c, &e.Attempt)
		codec.Enum(c, &e.Cause, causes)
		c.Text(&e.Error)
	case Retried:
		c.Time(&e.RunAt, e.Time)
		codec.Enum(c, &e.Reason, reasons)
		codec.Int(c, &e.MaxAttempts)
		c.Bool(&e.Waiting)
	case Dead, Cancelled:
		codec.Enum(c, &e.Reason, reasons)
		codec.Int(c, &e.Subject)
	case Released:
		codec.Int(c, &e.Attempt)
		c.Time(&e.RunAt, e.Time)
		codec.Enum(c, &e.Reason, reasons)
	case Noted:
		codec.Int(c, &e.Attempt)
		codec.Int(c, &e.Number)
		codec.Enum(c, &e.Note, noteKinds)
		c.Text(&e.Text)
		codec.Int(c, &e.Done)
		codec.Int(c, &e.Total)
		c.JSON(&e.Value)
		c.JSON(&e.Result)
		codec.Enum(c, &e.Cause, causes)
		c.Text(&e.Error)
		c.Name(&e.Task)
		c.Text(&e.Idempotent)
		c.IDs(&e.Duplicates)
	case Announced:
		c.Name(&e.Task)
		c.Name(&e.Worker)
	case Pruned:
		codec.Int(c, &e.NextJob)
		codec.Int(c, &e.Horizon)
		e.Pruned.fields(c)
		codec.AsJSON(c, &e.NextRuns, len(e.NextRuns) > 0)
		codec.Enum(c, &e.Reason, reasons)
		codec.Int(c, &e.Subject)
		e.Unsuccessful.Dead.fields(c)
		e.Unsuccessful.Cancelled.fields(c)
		codec.AsJSON(c, &e.Totals, e.Totals != nil)
	case IDsSkipped:
		codec.Int(c, &e.Subject)
		codec.Int(c, &e.NextJob)
		codec.Enum(c, &e.Reason, reasons)
	case Settled:
		codec.Int(c, &e.Subject)
	case Paused, Resumed:
		c.Name(&e.Queue)
	case LimitSet:
		c.Name(&e.Queue)
		c.Bool(&e.PerKey)
		codec.Int(c, &e.Limit.Concurrency)
		codec.Int(c, &e.Limit.Rate)
		codec.Duration(c, &e.Limit.Per)
	case ScheduleRemoved, ScheduleSkipped:
		e.scheduleFields(c)
		codec.Int(c, &e.Subject)
	case SchemaSet:
		c.Name(&e.Task)
		c.JSON(&e.Schema)
	case RetentionSet:
		codec.Duration(c, &e.OlderThan)
		c.Bool(&e.Dead)
	}
}

func (e *record) jobFields(c *codec.Codec) {
	c.Name(&e.Task)
	c.Name(&e.Queue)
	c.JSON(&e.Payload)
	codec.Int(c, &e.MaxAttempts)
	codec.Duration(c, &e.Backoff.Base)
	codec.Duration(c, &e.Backoff.Limit)
	if e.Kind == Enqueued {
		c.Time(&e.RunAt, e.Time)
	}
	codec.Int(c, &e.Priority)
	codec.Duration(c, &e.Timeout)
	c.Text(&e.Key)
	c.Text(&e.Unique)
	c.Text(&e.Idempotent)
	c.IDs(&e.After)
	c.Bool(&e.Waiting)
	c.IDs(&e.Duplicates)
	e.scheduleFields(c)
	codec.AsJSON(c, &e.Headers, len(e.Headers) > 0)
	codec.Int(c, &e.Seed)
}

func (e *record) scheduleFields(c *codec.Codec) {
	c.Name(&e.Schedule)
	if e.Schedule != "" && e.Kind != ScheduleRemoved {
		c.Time(&e.NextRun, e.Time)
	} else {
		codec.Int(c, new(int))
	}
}
