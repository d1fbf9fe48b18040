package eventlog

import (
	"encoding/binary"
	"fmt"
	"iter"
)

// A Run is a series of events as the file stores them, checksums included. Each
// is a 4-byte length, followed by that many bytes of key and value.
type Run []byte

const (
	lengthSize = 4
	seqSize    = 8
)

// AppendRun appends the events that the batch adds to run.
func (b *Batch) AppendRun(run Run) Run { return append(run, b.events.out...) }

// first returns the Seq of the first event, or 0 if there is none.
func (run Run) first() int64 {
	if stored, _ := run.cut(); stored != nil {
		return Key(stored[:seqSize]).Int()
	}
	return 0
}

// cut splits off the key and value of the first event. It returns nil if they are cut short.
func (run Run) cut() (stored []byte, rest Run) {
	if len(run) < lengthSize {
		return nil, nil
	}
	size, rest := binary.BigEndian.Uint32(run), run[lengthSize:]
	if size < seqSize || uint64(size) > uint64(len(rest)) {
		return nil, nil
	}
	return rest[:size], rest[size:]
}

// Events checks and yields the run's events. It reuses the one it yields.
func (run Run) Events() iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		codec := decoders.Get().(*Codec)
		defer decoders.Put(codec)
		var e Event
		for rest := run; len(rest) > 0; {
			var stored []byte
			stored, rest = rest.cut()
			if stored == nil {
				yield(&e, fmt.Errorf("%w: a run of events is cut short", ErrDamaged))
				return
			}
			if err := codec.decodeEvent(stored[:seqSize], stored[seqSize:], &e); !yield(&e, err) || err != nil {
				return
			}
		}
	}
}

func (c *Codec) decodeEvent(key Key, value []byte, e *Event) error {
	*e = Event{Seq: key.Int()}
	if err := c.decodeValue(key, value, (*record)(e)); err != nil {
		return badRecord(ErrDamaged, fmt.Sprint("event ", e.Seq), err)
	}
	return nil
}

// Run returns the run that holds e alone. Equal events have equal runs.
func (e *Event) Run() Run {
	var b Batch
	b.Append(e)
	return b.AppendRun(nil)
}
