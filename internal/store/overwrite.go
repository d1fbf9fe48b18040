package store

import (
	"os"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// A metaPair holds the start of bbolt's two meta pages. Each commit changes one of them,
// so a pair in which both have changed was written by another program, such as cp.
type metaPair [2][bolt.MetaSize]byte

// readMetas leaves zero what the file is too short to hold.
func readMetas(file *os.File) (pair metaPair) {
	for i := range pair {
		_, _ = file.ReadAt(pair[i][:], int64(i)*bolt.PageSize)
	}
	return pair
}

func (p metaPair) sharesPage(other *metaPair) bool { return p[0] == other[0] || p[1] == other[1] }

// overwritten reports whether another program has written over the file. A commit may be under way.
func (l *File) overwritten() bool {
	for {
		own := l.ownMetas.Load()
		if readMetas(l.file).sharesPage(own) {
			return false
		}
		if l.ownMetas.Load() == own {
			_, err := l.file.Stat()
			return err == nil // A closed file tells nothing.
		}
	}
}

// update makes one bbolt commit, unless the file is no longer the one that the last commit left.
func (l *File) update(write func(*bbolt.Tx) error) error {
	own := l.ownMetas.Load()
	before := readMetas(l.file)
	for i := range before {
		if before[i] != own[i] && bolt.MetaPage(before[i][:]).Sound() || !before.sharesPage(own) {
			l.ownMetas.Store(&metaPair{{1}, {1}}) // No file matches these.
			return errs.ErrMoved
		}
	}
	err := guard(func() error { return l.db.Update(write) })
	after := readMetas(l.file)
	if !after.sharesPage(&before) {
		return errs.ErrMoved
	}
	l.ownMetas.Store(&after)
	return err
}
