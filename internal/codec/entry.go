package codec

import (
	"fmt"

	"github.com/rewindq/rewindq/internal/errs"
)

const recordVersion = 1

// A Head holds the first fields of an event, which are the same for all kinds.
type Head struct {
	Seq  int64 // the record's key
	Kind int   // its code
	Time int64 // in nanoseconds since 1970
	Job  int64
	Prev int64
}

// Fields implements [Record].
func (h *Head) Fields(c *Codec) {
	version := recordVersion
	Int(c, &version)
	if version != recordVersion {
		c.Fail(fmt.Errorf("%w: a record has version %d", errs.ErrFormatTooNew, version))
	}
	Int(c, &h.Kind)
	Int(c, &h.Time)
	Int(c, &h.Job)
	Offset(c, &h.Prev, h.Seq)
}

// An Entry is an event of which only the head has been decoded.
type Entry struct {
	Head
	Count int    // of the other fields
	Body  []byte // those fields
}

// Parse fills e from an event's key and value. Its Body is part of stored.
func (e *Entry) Parse(stored []byte) error {
	key := Key(stored[:min(SeqSize, len(stored))])
	*e = Entry{Head: Head{Seq: key.Int()}}
	return e.explain(NoTable.Decode(key, stored[len(key):], (*unparsed)(e)))
}

type unparsed Entry

func (e *unparsed) Fields(c *Codec) {
	e.Head.Fields(c)
	e.Count = max(c.left, 0)
	e.Body = c.in.rest()
}

// Decode fills r, which must be zero, with copies of the fields that follow the head.
func (e *Entry) Decode(r Record) error {
	c := decoders.Get().(*Codec)
	c.in = input{data: e.Body}
	c.left, c.err = e.Count, nil
	r.Fields(c)
	return e.explain(c.release())
}

func (e *Entry) explain(err error) error {
	if err == nil {
		return nil
	}
	return errs.BadRecord(errs.ErrDamaged, fmt.Sprint("event ", e.Seq), err)
}

// Kinds is a set of the codes of kinds. Codes past 62 count as one.
type Kinds int64

// AllKinds holds every kind.
const AllKinds Kinds = -1

// KindOf returns the set that holds one code.
func KindOf(code int) Kinds { return 1 << min(uint(code), 62) }
