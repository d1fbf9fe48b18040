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

// A Reader sees the file as one commit left it. What it returns is a copy.
type Reader struct {
	tx         *bbolt.Tx
	file       *os.File
	prefetcher prefetcher
	events     *bbolt.Cursor
	key        [8]byte
	codec      *Codec
	bytes      int
}

var decoders = sync.Pool{New: func() any { return new(Codec) }}

// Read calls f with a reader that is valid until f returns. Keep f short: while
// it runs, the file cannot reuse pages, and a writer that must remap it waits.
func (l *Log) Read(f func(*Reader) error) error {
	codec := decoders.Get().(*Codec)
	defer decoders.Put(codec)
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error { return f(&Reader{tx: tx, file: l.file, codec: codec}) })
	})
}

// BytesRead is the size of the events decoded so far, for bounding a page.
func (r *Reader) BytesRead() int { return r.bytes }

// Has reports whether the log holds the event numbered seq.
func (r *Reader) Has(seq int64) bool { return r.tx.Bucket(eventsBucket).Get(IntKey(seq)) != nil }

// Event fills e with the event numbered seq, which must exist.
func (r *Reader) Event(seq int64, e *Event) error {
	if r.events == nil {
		r.events = r.tx.Bucket(eventsBucket).Cursor()
	}
	key, value := r.events.Seek(binary.BigEndian.AppendUint64(r.key[:0], uint64(seq)))
	if Key(key).Int() != seq {
		return fmt.Errorf("%w: event %d is missing", ErrDamaged, seq)
	}
	return r.decodeEvent(key, value, e)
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
		cursor := r.tx.Bucket(eventsBucket).Cursor()
		for key, value := cursor.Seek(IntKey(seq)); key != nil; key, value = cursor.Next() {
			if err := r.decodeEvent(key, value, &e); !yield(&e, err) || err != nil {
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

// A Stored record is one that a scan has reached and not yet decoded.
type Stored struct {
	Key   Key // valid as long as the reader
	table Table
	value []byte
	codec *Codec
}

// Decode fills into, which must be zero.
func (s Stored) Decode(into Record) error {
	if err := s.codec.decodeValue(s.Key, s.value, into); err != nil {
		return badRecord(fmt.Sprintf("record %x of the derived table %q", []byte(s.Key), s.table), err)
	}
	return nil
}

// Get fills into with a table's record, and reports whether there is one.
func (r *Reader) Get(table Table, key Key, into Record) (bool, error) {
	for stored := range r.Scan(table, key, false) {
		if bytes.Equal(stored.Key, key) {
			return true, stored.Decode(into)
		}
		break
	}
	return false, nil
}

// Scan yields a table's records from the given key on, up or down.
func (r *Reader) Scan(table Table, from Key, down bool) iter.Seq[Stored] {
	return func(yield func(Stored) bool) {
		bucket := r.tx.Bucket(derivedBucket)
		if bucket != nil {
			bucket = bucket.Bucket([]byte(table))
		}
		if bucket == nil {
			return
		}
		cursor := bucket.Cursor()
		key, value := cursor.Seek(from)
		step := cursor.Next
		if down {
			if step = cursor.Prev; key == nil {
				key, value = cursor.Last()
			} else if !bytes.Equal(key, from) {
				key, value = step()
			}
		}
		for key != nil && yield(Stored{key, table, value, r.codec}) {
			key, value = step()
		}
	}
}

// CheckTable tests the checksums of at most n records, from the given key on. It
// returns the key to go on from, or nil at the table's end.
func (r *Reader) CheckTable(table Table, from Key, n int) (Key, error) {
	for stored := range r.Scan(table, from, false) {
		if n--; n < 0 {
			return bytes.Clone(stored.Key), nil
		}
		if err := stored.Decode(noFields{}); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

type noFields struct{}

func (noFields) Fields(*Codec) {}
