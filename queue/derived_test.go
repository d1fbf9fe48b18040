package queue_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// answers returns all jobs and the counts that do not depend on the time.
func answers(t *testing.T, path string, options ...queue.OpenOption) (all []any) {
	q := testqueue.Open(t, path, options...)
	for job, err := range q.List(t.Context(), queue.Filter{}) {
		expect.OK(t, err)
		all = append(all, job)
	}
	stats, err := q.Stats(t.Context())
	expect.OK(t, errors.Join(err, q.Verify(t.Context()), q.Close()))
	return append(all, stats.Seq, stats.Counts)
}

func TestDeletedDerivedTablesAreBuiltAgain(t *testing.T) {
	path := testqueue.Path(t)
	writeQueue(t, path)
	want := answers(t, path)
	editBolt(t, path, func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("derived")) })
	for i, options := range [][]queue.OpenOption{{queue.ReadOnly()}, nil, nil} {
		expect.Equal(t, fmt.Sprint("the answers of open ", i+1), answers(t, path, options...), want)
	}
	editBolt(t, path, func(tx *bbolt.Tx) error {
		if tx.Bucket([]byte("derived")) == nil {
			t.Error("the tables were not stored again")
		}
		return nil
	})
}

func table(tx *bbolt.Tx, name string) *bbolt.Bucket {
	if name == "events" {
		return tx.Bucket([]byte(name))
	}
	return tx.Bucket([]byte("derived")).Bucket([]byte(name))
}

func flipBit(name string, key int64) func(*bbolt.Tx) error {
	return func(tx *bbolt.Tx) error {
		value := bytes.Clone(table(tx, name).Get(codec.IntKey(key)))
		value[len(value)/2] ^= 1
		return table(tx, name).Put(codec.IntKey(key), value)
	}
}

func remove(name string, key int64) func(*bbolt.Tx) error {
	return func(tx *bbolt.Tx) error { return table(tx, name).Delete(codec.IntKey(key)) }
}

func TestTamperingIsFound(t *testing.T) {
	// A record from a twin of the queue has a good checksum, and other times or counts.
	twin := testqueue.Path(t)
	writeQueue(t, twin)
	fromTwin := func(name string, key int64) func(*bbolt.Tx) error {
		var value []byte
		editBolt(t, twin, func(tx *bbolt.Tx) error {
			value = bytes.Clone(table(tx, name).Get(codec.IntKey(key)))
			return nil
		})
		return func(tx *bbolt.Tx) error { return table(tx, name).Put(codec.IntKey(key), value) }
	}
	for name, tamper := range map[string]func(*bbolt.Tx) error{
		"a flipped event":          flipBit("events", 1),
		"a flipped row":            flipBit("succeeded", 2),
		"a flipped summary":        flipBit("summary", 0),
		"a missing block":          remove("events", 1),
		"a missing finished row":   remove("dead", 0),
		"a missing unfinished row": remove("unfinished", 0),
		"a wrong finished row":     fromTwin("succeeded", 2),
		"a wrong unfinished row":   fromTwin("unfinished", 0),
		"a wrong summary":          fromTwin("summary", 0),
		"a missing last event": func(tx *bbolt.Tx) error {
			last, _ := table(tx, "events").Cursor().Last()
			return table(tx, "events").Delete(last)
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := testqueue.Path(t)
			writeQueue(t, path)
			editBolt(t, path, tamper)
			q, err := queue.Open(path)
			if err == nil {
				defer q.Close()
				err = q.Verify(t.Context())
			}
			expect.Fails(t, err, queue.ErrDamaged)
		})
	}
}

func TestDerivedTablesOfAnotherVersionAreBuiltAgain(t *testing.T) {
	path := testqueue.Path(t)
	writeQueue(t, path)
	want := answers(t, path)
	for _, version := range []int{checkpoint.Version - 1, checkpoint.Version + 1} {
		editBolt(t, path, func(tx *bbolt.Tx) error {
			stored, err := codec.Table("summary").Append(nil, codec.IntKey(0), new(otherSummary(version)))
			// The rows would be misread.
			return errors.Join(err, table(tx, "summary").Put(stored[:codec.SeqSize], stored[codec.SeqSize:]), flipBit("succeeded", 2)(tx))
		})
		for i, options := range [][]queue.OpenOption{{queue.ReadOnly()}, nil, {queue.ReadOnly()}} {
			expect.Equal(t, fmt.Sprint("version ", version, ": the answers of open ", i+1), answers(t, path, options...), want)
		}
	}
}

type otherSummary int

func (s *otherSummary) Fields(c *codec.Codec) {
	codec.Int(c, s)
	codec.Int(c, new(42))
}
