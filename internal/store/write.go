package store

import (
	"cmp"
	"errors"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/rewindq/rewindq/internal/store/bolt"
)

// store makes one bbolt commit of p, then b, and the header h.
func (l *File) store(p *pending, b *Batch, h Header) error {
	if l.unsafeToCommit != nil {
		return l.unsafeToCommit
	}
	var txid int
	err := l.update(func(tx *bbolt.Tx) error {
		txid = tx.ID()
		// Each growth costs a sync, yet a small queue should stay a small file.
		l.db.AllocSize = int(min(max(tx.Size()/16, 64<<10), 64<<20))
		ps := bolt.Of(tx, l.checked.Load())
		x, err := readExtent(&ps)
		if err := cmp.Or(err, precheckTables(&ps, p.tables, b.tables)); err != nil {
			return err
		}
		if err := writeEvents(tx, &ps, &l.packer, &x, p, b); err != nil {
			return err
		}
		return errors.Join(p.tables.write(tx), b.tables.write(tx), h.write(tx), writeMeta(tx, ExtentKey, &x))
	})
	if err != nil && l.lastTxid() != txid-1 {
		l.unsafeToCommit = err // The commit is visible and may not be on disk, so none may build on it.
	}
	return err
}

func (es edits) write(tx *bbolt.Tx) error {
	for _, e := range es {
		derived, err := tx.CreateBucketIfNotExists(bolt.DerivedBucket)
		if err != nil {
			return err
		}
		if err := e.write(derived); err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) write(derived *bbolt.Bucket) error {
	if e.dropped {
		if err := derived.DeleteBucket([]byte(e.table)); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
	}
	bucket, err := derived.CreateBucketIfNotExists([]byte(e.table))
	if err != nil {
		return err
	}
	if !e.scattered {
		bucket.FillPercent = 1
	}
	for _, c := range e.changes {
		if value := e.value(c); len(value) == 0 {
			err = bucket.Delete(e.key(c))
		} else {
			err = bucket.Put(e.key(c), value)
		}
		if err != nil {
			return err
		}
	}
	return bolt.Seal(e.table, bucket)
}
