// Package block packs runs of events into the values that the file holds, and unpacks them.
//
// A block's key is the Seq of its first event. Its value is the length of its summary in one
// byte, the summary with a checksum of its own, the events as [codec.Columns], and a checksum.
package block

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"unsafe"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
)

// The checksums of blocks are salted as if they were tables, so that nothing else passes for one.
const (
	summarySalt codec.Table = "block summary"
	blockSalt   codec.Table = "block"
)

// maxEvents bounds the events of a block.
const maxEvents = 2048

// MostEventsPerByte bounds the events that a stretch of the file can hold. With its key and element, no block takes under 64 bytes.
const MostEventsPerByte = maxEvents / 64

// A Summary says what a block holds, so that a scan can pass over it unread.
type Summary struct {
	First, Last    int64 // Seqs
	Count          int64
	Kinds          codec.Kinds
	MinJob, MaxJob int64 // MinJob is 0 if some event is the queue's own
}

// Fields implements [codec.Record].
func (s *Summary) Fields(c *codec.Codec) {
	codec.Offset(c, &s.Last, s.First)
	codec.Int(c, &s.Count)
	codec.Int(c, &s.Kinds)
	codec.Int(c, &s.MinJob)
	codec.Offset(c, &s.MaxJob, s.MinJob)
}

// Summarize describes some events, which are in order.
func Summarize(entries []codec.Entry) Summary {
	s := Summary{First: entries[0].Seq, Last: entries[len(entries)-1].Seq, Count: int64(len(entries)), MinJob: math.MaxInt64}
	for i := range entries {
		s.Kinds |= codec.KindOf(entries[i].Kind)
		s.MinJob = min(s.MinJob, entries[i].Job)
		s.MaxJob = max(s.MaxJob, entries[i].Job)
	}
	return s
}

// A Layout reads the values in which a format keeps its events. Its errors are [errs.ErrDamaged].
type Layout interface {
	Summary(key codec.Key, value []byte) (Summary, error)
	// Text returns bytes among which are the fields of all the events, and Unpack fills
	// into with the events. Both overwrite what into held.
	Text(key codec.Key, value []byte, into *Block) ([]byte, error)
	Unpack(key codec.Key, value []byte, into *Block) error
}

// A Block is some events, unpacked.
type Block struct {
	Entries []codec.Entry // in order
	columns codec.Columns
}

// Find returns the place of the first event that is numbered seq or higher, and whether it is seq.
func (b *Block) Find(seq int64) (int, bool) {
	if i := seq - b.Entries[0].Seq; i >= 0 && i < int64(len(b.Entries)) && b.Entries[i].Seq == seq {
		return int(i), true
	}
	i := sort.Search(len(b.Entries), func(i int) bool { return b.Entries[i].Seq >= seq })
	return i, i < len(b.Entries) && b.Entries[i].Seq == seq
}

// Size is roughly the memory that the block takes.
func (b *Block) Size() int {
	return len(b.columns.Raw()) + len(b.Entries)*int(unsafe.Sizeof(codec.Entry{}))
}

// Packed is the [Layout] of the current format.
type Packed struct{}

// Summary implements [Layout]. It reads only the start of the value.
func (Packed) Summary(key codec.Key, value []byte) (Summary, error) {
	s, err := Summary{First: key.Int()}, codec.ErrChecksum
	if len(value) > 0 && int(value[0]) < len(value) {
		err = summarySalt.Decode(key, value[1:][:value[0]], &s)
	}
	if err != nil {
		return s, errs.BadRecord(errs.ErrDamaged, fmt.Sprintf("the block that begins with event %d", s.First), err)
	}
	return s, nil
}

// Text implements [Layout].
func (p Packed) Text(key codec.Key, value []byte, into *Block) ([]byte, error) {
	_, err := p.open(key, value, into)
	return into.columns.Raw(), err
}

func (p Packed) open(key codec.Key, value []byte, into *Block) (Summary, error) {
	s, err := p.Summary(key, value)
	if err != nil {
		return s, err
	}
	checked, start := blockSalt.Checked(key, value), 1+int(value[0])
	if len(checked) < start {
		return s, s.damage(codec.ErrChecksum)
	}
	return s, s.damage(into.columns.Unpack(checked[start:]))
}

// Unpack implements [Layout].
func (p Packed) Unpack(key codec.Key, value []byte, into *Block) error {
	s, err := p.open(key, value, into)
	if err != nil {
		return err
	}
	if s.Count < 1 || s.Count > maxEvents {
		return s.damage(fmt.Errorf("it claims %d events, and a block holds 1 to %d", s.Count, maxEvents))
	}
	into.Entries = slices.Grow(into.Entries[:0], int(s.Count))[:s.Count]
	if !code(&into.columns, s.First, into.Entries) || into.columns.More() || Summarize(into.Entries) != s {
		into.columns.Fail(errors.New("its events are not those that its summary describes"))
	}
	return s.damage(into.columns.Err())
}

func (s *Summary) damage(cause error) error {
	if cause == nil {
		return nil
	}
	return errs.BadRecord(errs.ErrDamaged, fmt.Sprintf("the block of events %d to %d", s.First, s.Last), cause)
}

// code encodes or decodes the events of a block, and reports whether they are in order.
func code(c *codec.Columns, first int64, entries []codec.Entry) (inOrder bool) {
	before := &codec.Entry{Head: codec.Head{Seq: first - 1}}
	for i := range entries {
		e := &entries[i]
		e.Seq = c.Int(e.Seq, before.Seq+1)
		e.Kind = int(c.Int(int64(e.Kind), 0))
		e.Time = c.Int(e.Time, before.Time)
		e.Job = c.Int(e.Job, before.Job+1)
		e.Prev = codePrev(c, e, before)
		e.Count = int(c.Int(int64(e.Count), 0))
		e.Body = c.Bytes(e.Body)
		c.EndRecord()
		if e.Seq <= before.Seq {
			return false
		}
		before = e
	}
	return true
}

// codePrev guesses that an event lies as far from its job's last as the event before it does.
func codePrev(c *codec.Columns, e, before *codec.Entry) int64 {
	distance := func(e *codec.Entry) int64 {
		if e.Prev == 0 {
			return 0
		}
		return e.Seq - e.Prev
	}
	if d := c.Int(distance(e), distance(before)); d != 0 {
		return e.Seq - d
	}
	return 0
}

// encode returns the key and the value of the block that holds some events.
func encode(c *codec.Columns, dst []byte, entries []codec.Entry) ([]byte, error) {
	s := Summarize(entries)
	c.Reset()
	if !code(c, s.First, entries) {
		return nil, fmt.Errorf("the events from %d on are out of order", s.First)
	}
	dst, err := summarySalt.Append(dst[:0], codec.IntKey(s.First), &s)
	if err != nil {
		return nil, err
	}
	dst = slices.Insert(dst, codec.SeqSize, byte(len(dst)-codec.SeqSize))
	dst, err = c.Pack(dst)
	return blockSalt.AppendChecksum(dst, 0), err
}
