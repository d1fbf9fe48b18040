package codec

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/rewindq/rewindq/internal/errs"
)

// A Run is a series of events as the tail and a cluster's stream hold them, checksums included. Each
// is a 4-byte length, followed by that many bytes of key and value.
type Run []byte

// The sizes of what precedes a value in a [Run].
const (
	LengthSize = 4
	SeqSize    = 8
)

// Append adds the event that encode appends.
func (run Run) Append(encode func(dst []byte) ([]byte, error)) (Run, error) {
	start := len(run) + LengthSize
	run, err := encode(append(run, 0, 0, 0, 0))
	binary.BigEndian.PutUint32(run[start-LengthSize:], uint32(len(run)-start))
	return run, err
}

// First returns the Seq of the first event, or 0 if there is none.
func (run Run) First() int64 {
	if stored, _ := run.Cut(); stored != nil {
		return Key(stored[:SeqSize]).Int()
	}
	return 0
}

// Cut splits off the key and value of the first event. It returns nil if they are cut short.
func (run Run) Cut() (stored []byte, rest Run) {
	if len(run) < LengthSize {
		return nil, nil
	}
	size, rest := binary.BigEndian.Uint32(run), run[LengthSize:]
	if size < SeqSize || uint64(size) > uint64(len(rest)) {
		return nil, nil
	}
	return rest[:size], rest[size:]
}

// Entries yields the run's events. It reuses the entry that it yields, and an error is the last thing that it yields.
func (run Run) Entries() iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		var e Entry
		for rest := run; len(rest) > 0; {
			var stored []byte
			stored, rest = rest.Cut()
			if stored == nil {
				yield(nil, fmt.Errorf("%w: a run of events is cut short", errs.ErrDamaged))
			} else if err := e.Parse(stored); !yield(&e, err) || err != nil {
				return
			}
		}
	}
}
