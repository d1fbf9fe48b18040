package conformance_test

import (
	"bytes"
	"errors"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/queue"
)

// damage flips a bit in the last record of a closed file's bucket.
func (q *rig) damage(buckets ...string) {
	q.t.Helper()
	db, err := bbolt.Open(q.path, 0o600, nil)
	q.ok(err)
	q.ok(errors.Join(db.Update(func(tx *bbolt.Tx) error {
		bucket := tx.Bucket([]byte(buckets[0]))
		for _, name := range buckets[1:] {
			bucket = bucket.Bucket([]byte(name))
		}
		key, value := bucket.Cursor().Last()
		value = bytes.Clone(value)
		value[len(value)/2] ^= 1
		return bucket.Put(key, value)
	}), db.Close()))
}

func TestDamagedDerivedDataIsFoundAndRebuilt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(50)
		q.enqueue("task", nil, queue.Idempotent("once"))
		jobs, stats := q.allJobs(), timeless(q.stats())
		expectWhole := func(table string) {
			q.ok(q.Verify(q.ctx))
			equal(t, "jobs after mending "+table, q.allJobs(), jobs)
			equal(t, "stats after mending "+table, timeless(q.stats()), stats)
		}
		for _, table := range []string{"succeeded", "idempotent", "snapshots"} {
			q.whileClosed(func() { q.damage("derived", table) })
			if err := q.Verify(q.ctx); !errors.Is(err, queue.ErrDamaged) {
				t.Errorf("with damaged %s, Verify returns %v", table, err)
			}
			q.ok(q.Rebuild(q.ctx))
			expectWhole(table)
		}
		for _, table := range []string{"summary", "unfinished"} {
			q.whileClosed(func() {
				q.damage("derived", table)
				fails(t, errorOf(queue.Open(q.path, q.configure)), queue.ErrDamaged, "rewindq rebuild")
				repaired, err := queue.Open(q.path, q.configure, queue.Repair())
				q.ok(err)
				q.ok(repaired.Close())
			})
			expectWhole(table)
		}
	})
}

func TestADamagedEventIsNeverCoveredUp(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(3)
		q.whileClosed(func() {
			q.damage("events")
			defer q.damage("events") // The same flip mends it.
			q.damage("derived", "summary")
			defer q.damage("derived", "summary")
			evidence := q.contentOf(q.path)
			fails(t, errorOf(queue.Open(q.path, q.configure, queue.Repair())), queue.ErrDamaged, "event 10")
			equal(t, "the file is unchanged", q.contentOf(q.path) == evidence, true)
		})
		q.whileClosed(func() { q.damage("events") })
		fails(t, q.Verify(q.ctx), queue.ErrDamaged, "event 10")
		fails(t, q.Rebuild(q.ctx), queue.ErrDamaged, "event 10")
		fails(t, q.Backup(q.ctx, t.TempDir()+"/backup.db"), queue.ErrDamaged, "event 10")
		q.whileClosed(func() { q.damage("events") })
	})
}
