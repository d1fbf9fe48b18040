package eventlog

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
)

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

// Encode appends an event to dst as the tail holds it: its Seq, its fields and a checksum.
func Encode(dst []byte, e *Event) ([]byte, error) {
	var key [codec.SeqSize]byte
	binary.BigEndian.PutUint64(key[:], uint64(e.Seq))
	return codec.NoTable.Append(dst, key[:], (*wholeRecord)(e))
}

// Decode fills e from what [Encode] has written, and keeps no part of stored.
func Decode(stored []byte, e *Event) error {
	var parsed entry
	if err := parsed.Parse(stored); err != nil {
		return err
	}
	return Complete(&parsed, e)
}

type entry = codec.Entry

// Complete is [Decode] for this module's own readers, which have decoded the event's first fields already.
func Complete(from *entry, e *Event) error {
	if from.Kind < 0 || from.Kind >= len(kinds) {
		return fmt.Errorf("event %d: %w: it is of the unknown kind %d; use a newer release", from.Seq, errs.ErrFormatTooNew, from.Kind)
	}
	*e = Event{}
	e.Seq, e.Time, e.Kind, e.Job, e.Prev = from.Seq, time.Unix(0, from.Time).UTC(), kinds[from.Kind], from.Job, from.Prev
	return from.Decode((*record)(e))
}

type wholeRecord Event

// Fields only encodes.
func (e *wholeRecord) Fields(c *codec.Codec) {
	head := codec.Head{Seq: e.Seq, Kind: slices.Index(kinds, e.Kind), Time: e.Time.UnixNano(), Job: e.Job, Prev: e.Prev}
	if head.Kind < 0 {
		c.Fail(errs.Invalid("unknown kind of event %q", e.Kind))
	}
	head.Fields(c)
	(*record)(e).Fields(c)
}

// A record is the fields of an event that follow its [codec.Head].
type record Event

// Fields lists the stored fields. A kind only ever gains fields, at its end.
func (e *record) Fields(c *codec.Codec) {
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
		if totals := codec.Nested(c, (*totalsRecord)(e.Totals)); c.Decoding() {
			e.Totals = (*Totals)(totals)
		}
		codec.Int(c, &e.Folded)
		e.Kept.fields(c)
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
