package eventlog

import (
	"errors"
	"slices"
	"strconv"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Commit stores the whole batch, and returns once it is on disk. After an error
// the file holds all of the batch or none, and only reopening it tells which.
func (l *Log) Commit(b *Batch) error {
	if b.codec.err != nil || b.Size() == 0 {
		return b.codec.err // Even an empty commit would cost two syncs.
	}
	err := guard(func() error {
		return l.db.Update(func(tx *bbolt.Tx) error {
			// Each growth costs a sync, yet a small queue should stay a small file.
			l.db.AllocSize = int(min(max(tx.Size()/8, 64<<10), 64<<20))
			return write(tx, b)
		})
	})
	if err == nil && l.Moved() {
		return ErrMoved
	}
	return err
}

func write(tx *bbolt.Tx, b *Batch) error {
	if meta := tx.Bucket(metaBucket); b.newestKind > newestKind(meta) {
		if err := meta.Put(kindKey, []byte(strconv.Itoa(b.newestKind))); err != nil {
			return err
		}
	}
	for _, table := range b.dropped {
		if derived := tx.Bucket(derivedBucket); derived != nil {
			if err := derived.DeleteBucket([]byte(table)); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
				return err
			}
		}
	}
	data := b.codec.out
	buckets := map[Table]*bbolt.Bucket{}
	var bucket *bbolt.Bucket
	for i, c := range b.changes {
		var err error
		if i == 0 || c.table != b.changes[i-1].table {
			if bucket = buckets[c.table]; bucket == nil {
				if bucket, err = writableBucket(tx, c.table); err != nil {
					return err
				}
				if !slices.Contains(b.scattered, c.table) {
					bucket.FillPercent = 1 // Its keys rise, so the default would leave pages half empty.
				}
				buckets[c.table] = bucket
			}
		}
		if key := data[c.key:c.value]; c.value == c.end {
			err = bucket.Delete(key)
		} else {
			err = bucket.Put(key, data[c.value:c.end])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writableBucket(tx *bbolt.Tx, table Table) (*bbolt.Bucket, error) {
	if table == eventTable {
		return tx.Bucket(eventsBucket), nil
	}
	derived, err := tx.CreateBucketIfNotExists(derivedBucket)
	if err != nil {
		return nil, err
	}
	return derived.CreateBucketIfNotExists([]byte(table))
}
