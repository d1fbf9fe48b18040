package store

import (
	"cmp"
	"io"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/store/bolt"
)

// OpenDamaged opens as much as bbolt can, and keeps writers out.
func OpenDamaged(path string) (*File, error) {
	l := &File{}
	l.pending.Store(&pending{})
	err := guard(func() (err error) {
		l.db, err = bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout, OpenFile: l.openFile})
		if err != nil {
			return err
		}
		return l.db.View(func(tx *bbolt.Tx) error {
			info, err := l.file.Stat()
			if err != nil || info.Size() < tx.Size() {
				return cmp.Or(err, io.ErrUnexpectedEOF)
			}
			meta, _ := bolt.NewestMeta(l.file, int64(tx.DB().Info().PageSize))
			ps := bolt.Open(tx, meta)
			l.checked.Store(ps.Checked)
			l.format = Format
			if requireMeta(&ps, HeaderKey, &l.header) == nil {
				l.format = l.header.Format
			}
			return nil
		})
	})
	if err != nil {
		_ = closeDB(l.db, l.file)
		return nil, err
	}
	return l, nil
}
