package store

import (
	"io/fs"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/store/bolt"
)

// auditPages must be called while no commit is under way, and calls proceed once they may go on.
func (l *File) auditPages(proceed func(), then func(*bolt.Audit) error) error {
	return l.Read(func(r *Reader) error {
		meta, err := bolt.NewestMeta(l.file, r.pages.PageSize)
		proceed()
		if err != nil {
			return err
		}
		c, err := bolt.NewAudit(&r.pages, meta)
		if err != nil {
			return err
		}
		return then(c)
	})
}

// CheckPages fails unless each page of the file has exactly one use. It must not be called during a read.
func (l *File) CheckPages() error {
	l.mu.Lock()
	unlock := sync.OnceFunc(l.mu.Unlock)
	defer unlock()
	if l.closed {
		return fs.ErrClosed
	}
	_ = l.finishMove() // What it failed to store is still pending.
	return l.auditPages(unlock, (*bolt.Audit).CheckComplete)
}

// ResetPageChecks makes later reads check each page and block afresh.
func (l *File) ResetPageChecks() error {
	l.blocks.clear()
	return guard(func() error {
		return l.db.View(func(tx *bbolt.Tx) error {
			l.checked.Store(l.checked.Load().Reset(tx))
			return nil
		})
	})
}
