package conformance_test

import (
	"bytes"
	"errors"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// damage flips a bit in the last record of a closed file's bucket.
func (q *rig) damage(buckets ...string) {
	q.T.Helper()
	db, err := bbolt.Open(q.Path, 0o600, nil)
	q.OK(err)
	q.OK(errors.Join(db.Update(func(tx *bbolt.Tx) error {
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
		q.MustEnqueue("task", nil, queue.Idempotent("once"))
		jobs, stats := q.allJobs(), timeless(q.MustStats())
		expectWhole := func(table string) {
			q.OK(q.Verify(q.Ctx))
			expect.Equal(t, "jobs after mending "+table, q.allJobs(), jobs)
			expect.Equal(t, "stats after mending "+table, timeless(q.MustStats()), stats)
		}
		for _, table := range []string{"succeeded", "idempotent", "snapshots"} {
			q.WhileClosed(func() { q.damage("derived", table) })
			if err := q.Verify(q.Ctx); !errors.Is(err, queue.ErrDamaged) {
				t.Errorf("with damaged %s, Verify returns %v", table, err)
			}
			q.OK(q.Rebuild(q.Ctx))
			expectWhole(table)
		}
		for _, table := range []string{"summary", "unfinished"} {
			q.WhileClosed(func() {
				q.damage("derived", table)
				expect.Fails(t, expect.ErrorOf(queue.Open(q.Path, q.Configure)), queue.ErrDamaged, "rewindq rebuild")
				repaired, err := queue.Open(q.Path, q.Configure, queue.Repair())
				q.OK(err)
				q.OK(repaired.Close())
			})
			expectWhole(table)
		}
	})
}

func TestADamagedEventIsNeverCoveredUp(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(3)
		q.WhileClosed(func() {
			q.damage("events")
			defer q.damage("events") // The same flip mends it.
			q.damage("derived", "summary")
			defer q.damage("derived", "summary")
			evidence := q.contentOf(q.Path)
			expect.Fails(t, expect.ErrorOf(queue.Open(q.Path, q.Configure, queue.Repair())), queue.ErrDamaged, "events 1 to 10")
			expect.Equal(t, "the file is unchanged", q.contentOf(q.Path) == evidence, true)
		})
		q.WhileClosed(func() { q.damage("events") })
		expect.Fails(t, q.Verify(q.Ctx), queue.ErrDamaged, "events 1 to 10")
		expect.Fails(t, q.Rebuild(q.Ctx), queue.ErrDamaged, "events 1 to 10")
		expect.Fails(t, q.Backup(q.Ctx, t.TempDir()+"/backup.db"), queue.ErrDamaged, "events 1 to 10")
		q.WhileClosed(func() { q.damage("events") })
	})
}
