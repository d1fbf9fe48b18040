package eventlog

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"

	"go.etcd.io/bbolt"
)

// A Reader sees the log as one commit left it, tail and all. What it returns is a copy.
type Reader struct {
	tx         *bbolt.Tx
	pending    *pending
	tables     map[Table]*bbolt.Bucket
	file       *os.File
	prefetcher prefetcher
	events     *bbolt.Cursor
	at         int64 // the Seq under that cursor, or 0
	key        [seqSize]byte
	codec      *Codec
	bytes      int
}

var decoders = sync.Pool{New: func() any { return new(Codec) }}

// Read calls f with a reader that is valid until f returns. Keep f short: while
// it runs, the file cannot reuse pages, and a writer that must remap it waits.
// A read that begins during a commit can rely only on the events before it.
func (l *Log) Read(f func(*Reader) error) error {
	p := l.pending.Load() // First, so that whatever has left it is in the file.
	codec := decoders.Get().(*Codec)
	defer decoders.Put(codec)
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error { return f(&Reader{tx: tx, pending: p, file: l.file, codec: codec}) })
	})
}

// BytesRead is the size of the events decoded so far, for bounding a page.
func (r *Reader) BytesRead() int { return r.bytes }

// Has reports whether the log holds the event numbered seq.
func (r *Reader) Has(seq int64) bool { return r.find(seq) != nil }

// find returns the value of the event numbered seq, or nil.
func (r *Reader) find(seq int64) []byte {
	key := binary.BigEndian.AppendUint64(r.key[:0], uint64(seq))
	if r.pending.covers(seq) {
		if events := r.pending.from(seq); len(events) > 0 {
			return events[0][seqSize:]
		}
		return nil
	}
	if r.events == nil {
		r.events = r.tx.Bucket(eventsBucket).Cursor()
	}
	// Neighbours are often read in turn, and a step costs far less than a search.
	var found, value []byte
	if r.at != 0 && seq == r.at+1 {
		found, value = r.events.Next()
	}
	if !bytes.Equal(found, key) {
		found, value = r.events.Seek(key)
	}
	if r.at = seq; !bytes.Equal(found, key) {
		r.at = 0
		return nil
	}
	return value
}

// Event fills e with the event numbered seq, which must exist.
func (r *Reader) Event(seq int64, e *Event) error {
	value := r.find(seq)
	if value == nil {
		return fmt.Errorf("%w: event %d is missing", ErrDamaged, seq)
	}
	return r.decodeEvent(r.key[:], value, e)
}

func (r *Reader) decodeEvent(key Key, value []byte, e *Event) error {
	r.bytes += len(value)
	r.prefetch(value)
	return r.codec.decodeEvent(key, value, e)
}

// Events yields the events from seq on, in order. It reuses the one it yields.
func (r *Reader) Events(seq int64) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		var e Event
		r.ExpectScan()
		emit := func(key, value []byte) bool {
			err := r.decodeEvent(key, value, &e)
			return yield(&e, err) && err == nil
		}
		if !r.pending.covers(seq) {
			cursor := r.tx.Bucket(eventsBucket).Cursor()
			for key, value := cursor.Seek(IntKey(seq)); key != nil; key, value = cursor.Next() {
				if r.pending.covers(Key(key).Int()) && checked(key, value) != nil {
					break
				}
				if !emit(key, value) {
					return
				}
			}
		}
		for _, stored := range r.pending.from(seq) {
			if !emit(stored[:seqSize], stored[seqSize:]) {
				return
			}
		}
	}
}

// Chain returns a job's events, oldest first, up to the one numbered last. It
// overwrites scratch, which may be nil.
func (r *Reader) Chain(last int64, scratch []Event) ([]Event, error) {
	chain := scratch[:0]
	for seq := last; seq != 0; {
		chain = append(chain, Event{})
		e := &chain[len(chain)-1]
		if err := r.Event(seq, e); err != nil {
			return nil, err
		}
		if e.Prev >= seq {
			return nil, fmt.Errorf("%w: event %d follows the later event %d", ErrDamaged, seq, e.Prev)
		}
		seq = e.Prev
	}
	slices.Reverse(chain)
	return chain, nil
}
