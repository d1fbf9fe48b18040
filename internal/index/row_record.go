package index

import (
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/projection"
)

// states holds each state at its code on disk.
var states = append([]projection.State{""}, projection.States()...)

// Rows is a list of rows as a table stores it: packed, and so best in id order.
type Rows []Row

var (
	rowEncoders = sync.Pool{New: func() any { return new(rowCodec) }}
	rowDecoders = sync.Pool{New: func() any { return new(rowCodec) }}
)

// Fields implements [codec.Record]. Decoding appends to the list.
func (rows *Rows) Fields(c *codec.Codec) {
	pool := &rowEncoders
	if c.Decoding() {
		pool = &rowDecoders
	}
	rc := pool.Get().(*rowCodec)
	defer pool.Put(rc)
	rc.shared = rc.shared[:0]
	if c.Decoding() {
		c.Fail(rc.decode(c.View(), rows))
		return
	}
	packed, err := rc.encode(*rows)
	c.Bytes(&packed)
	c.Fail(err)
}

type rowCodec struct {
	codec.Columns
	shared []unique.Handle[shared] // those that the list has had so far
	spare  []constraints
	packed []byte
}

func (c *rowCodec) encode(rows Rows) (_ []byte, err error) {
	if len(rows) == 0 {
		return nil, nil
	}
	c.Reset()
	before := &Row{}
	for i := range rows {
		c.code(&rows[i], before)
		before = &rows[i]
	}
	c.packed, err = c.Pack(c.packed[:0])
	return c.packed, err
}

func (c *rowCodec) decode(packed []byte, rows *Rows) error {
	if len(packed) == 0 {
		return nil
	}
	if err := c.Unpack(packed); err != nil {
		return err
	}
	*rows = slices.Grow(*rows, min(c.MostRecords(), 1024))
	for before := (&Row{}); c.More(); before = &(*rows)[len(*rows)-1] {
		*rows = append(*rows, Row{})
		c.code(&(*rows)[len(*rows)-1], before)
	}
	return c.Err()
}

// code lists a row's fields, each with a guess from the row before it. A change here needs a new checkpoint.Version.
func (c *rowCodec) code(r, before *Row) {
	if c.codeFollows(r, before) {
		c.SkipRecord()
		return
	}
	r.ID = c.Int(r.ID, before.ID+1)
	r.First = c.Int(r.First, before.First+1)
	r.claimed = c.Int(r.claimed, shifted(before.claimed, r.First-before.First))
	r.Last = c.Int(r.Last, shifted(before.Last, r.First-before.First))
	r.RunAt = c.Int(r.RunAt, before.RunAt)
	r.StartedAt = c.Int(r.StartedAt, shifted(before.StartedAt, r.RunAt-before.RunAt))
	r.ChangedAt = c.Int(r.ChangedAt, shifted(before.ChangedAt, r.RunAt-before.RunAt))
	r.runs = int32(c.Int(int64(r.runs), int64(before.runs)))
	r.runMicros = c.Int(r.runMicros, int64(min(r.runs, 1))*(r.ChangedAt-r.StartedAt)/int64(time.Microsecond))
	r.retries = int32(c.Int(int64(r.retries), 0))
	r.Attempts = int32(c.Int(int64(r.Attempts), int64(r.runs)))
	r.Events = uint32(c.Int(int64(r.Events), 1+2*int64(r.Attempts)+int64(r.retries)))
	r.Priority = int32(c.Int(int64(r.Priority), 0))
	c.codeShared(r)
	c.codeFlags(r)
	c.codeConstraints(r)
	r.links = codec.Nested(&c.Columns, r.links)
	c.EndRecord()
}

// codeFollows reports whether a row is the next of the same batch. Large backlogs mostly come so, and such a row needs no fields.
func (c *rowCodec) codeFollows(r, before *Row) bool {
	next := *before
	next.ID, next.First, next.Last = before.ID+1, before.First+1, before.Last+1
	var follows int64
	if *r == next {
		follows = 1
	}
	if c.Int(follows, 0) == 0 || before.State == "" {
		return false
	}
	if c.Decoding() {
		*r = next
	}
	return true
}

// shifted guesses a number that stays 0 while it is unset.
func shifted(before, by int64) int64 {
	if before == 0 {
		return 0
	}
	return before + by
}

// codeShared stores each value once, and then its place among the others.
func (c *rowCodec) codeShared(r *Row) {
	var place int
	var first *shared
	if !c.Decoding() {
		place = slices.Index(c.shared, r.shared)
	}
	if place < 0 {
		place, first = len(c.shared), new(r.shared.Value())
	}
	place = int(c.Int(int64(place), 0))
	first = codec.Nested(&c.Columns, first)
	if first != nil {
		c.shared = append(c.shared, intern(*first))
	}
	var budget int64
	if place >= 0 && place < len(c.shared) {
		r.shared = c.shared[place]
		budget = int64(r.Budget())
	} else {
		c.Fail(errors.New("a row names no task"))
	}
	r.MaxAttempts = int32(c.Int(int64(r.MaxAttempts), budget))
}

func (c *rowCodec) codeFlags(r *Row) {
	const lossBits, stateBits = 2, 4
	flags := [...]*bool{&r.NoHandler, &r.ExtraAttempt, &r.Blocked, &r.firstIsIndexed}
	var bits int64
	if !c.Decoding() {
		for _, flag := range slices.Backward(flags[:]) {
			bits <<= 1
			if *flag {
				bits++
			}
		}
		bits = (bits<<lossBits|int64(r.losses))<<stateBits | int64(slices.Index(states, r.State))
	}
	bits = c.Int(bits, 0)
	state := int(bits & (1<<stateBits - 1))
	if state == 0 || state >= len(states) {
		c.Fail(errors.New("a row has no known state"))
		return
	}
	r.State = states[state]
	r.losses = uint8(bits >> stateBits & (1<<lossBits - 1))
	for i, flag := range flags {
		*flag = bits>>(stateBits+lossBits+i)&1 == 1
	}
}

func (s *shared) Fields(c *codec.Codec) {
	c.Name(&s.task)
	c.Name(&s.queue)
	codec.Duration(c, &s.backoff.Base)
	codec.Duration(c, &s.backoff.Limit)
	codec.Int(c, &s.budget)
}

// codeConstraints decodes those of a whole list into a few allocations, since every job may have a key.
func (c *rowCodec) codeConstraints(r *Row) {
	s := *cmp.Or(r.constraints, &noConstraints)
	s.key, s.unique = c.Text(s.key), c.Text(s.unique)
	var parents *idList
	if len(s.parents) > 0 {
		parents = (*idList)(&r.constraints.parents)
	}
	parents = codec.Nested(&c.Columns, parents)
	if !c.Decoding() || s.key == "" && s.unique == "" && parents == nil {
		return
	}
	if parents != nil {
		s.parents = *parents
	}
	if len(c.spare) == 0 {
		c.spare = make([]constraints, 32)
	}
	r.constraints, c.spare = &c.spare[0], c.spare[1:]
	*r.constraints = s
}

type idList []int64

func (l *idList) Fields(c *codec.Codec) { c.IDs((*[]int64)(l)) }

func (l *links) Fields(c *codec.Codec) {
	codec.Int(c, &l.failed)
	codec.Int(c, &l.moved)
	c.IDs(&l.steps)
	c.IDs(&l.indexed)
}

// Hash is equal for equal rows, within one process.
func (r *Row) Hash(seed maphash.Seed) uint64 {
	plain, c, l := *r, cmp.Or(r.constraints, &noConstraints), r.linked()
	plain.shared, plain.constraints, plain.links = unique.Handle[shared]{}, nil, nil
	hash := maphash.Comparable(seed, hashed{plain, r.shared.Value(), c.key, c.unique, l.failed, l.moved})
	for _, list := range [...][]int64{c.parents, l.steps, l.indexed} {
		for _, n := range list {
			hash = maphash.Comparable(seed, hash+uint64(n))
		}
		hash *= 31
	}
	return hash
}

type hashed struct {
	row           Row
	shared        shared
	key, unique   string
	failed, moved int64
}
