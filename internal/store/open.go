package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store/bolt"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// lockTimeout makes bbolt try its file lock once. By default it waits forever.
const lockTimeout = time.Nanosecond

const readersTimeout = 3 * time.Second

// Open opens an existing queue for writing, or returns [errs.ErrLocked]. It leaves
// any other file as it was.
func Open(path string) (*File, error) {
	l, err := openForWriting(path)
	if err != nil {
		return nil, err
	}
	tail, err := l.loadTail()
	if err != nil {
		return nil, errors.Join(err, l.Abandon())
	}
	metaPages := make([]byte, 2*l.db.Info().PageSize)
	_, err = l.file.ReadAt(metaPages, 0)
	if err == nil {
		err = errors.Join(syncAgain(l.file, metaPages), syncNameAgain(path))
	}
	if err == nil && l.header.Epoch != 0 {
		err = syncTailAgain(path+wal.Suffix, tail)
	} else if err == nil {
		removeOldTail(path+wal.Suffix, l.id)
	}
	if err != nil {
		return nil, errors.Join(err, l.Abandon())
	}
	return l, nil
}

// openForWriting gives up at once if a writer has the file, but waits out readers.
// They hold the lock for a moment, whereas bbolt's own wait takes 50 ms a try.
func openForWriting(path string) (*File, error) {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		// Look first also because bbolt may write to any file that it opens for writing.
		if err := checkForWriting(path); err != nil {
			return nil, err
		}
		l, err := open(path, bbolt.Options{FreelistType: bbolt.FreelistMapType, InitialMmapSize: initialMmapSize()})
		if !errors.Is(err, errs.ErrLocked) || time.Since(start) > readersTimeout {
			return l, err
		}
	}
}

func checkForWriting(path string) error {
	l, err := open(path, bbolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	if l.format < Format {
		return errors.Join(errs.ErrOldFormat, l.Close())
	}
	return errors.Join(l.auditPages(func() {}, func(*bolt.Audit) error { return nil }), l.Close())
}

// Check returns the id of the queue at path, if there is one and no writer has it open.
func Check(path string) (id string, err error) {
	l, err := open(path, bbolt.Options{ReadOnly: true})
	if err != nil {
		return "", err
	}
	return l.id, l.Close()
}

// OpenReadOnly opens a queue that no writer has open, or returns [errs.ErrLocked].
// It keeps no lock, so it can never hold a writer up. In return, what it reads
// counts only if [File.Stale] is false afterwards.
func OpenReadOnly(path string) (*File, error) {
	l, err := open(path, bbolt.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	err = files.Unlock(l.file)
	if err == nil {
		_, err = l.loadTail()
		if err != nil && l.Stale() {
			err = errs.ErrLocked // A writer has come, and moved the tail.
		}
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func open(path string, options bbolt.Options) (*File, error) {
	l := &File{Intercept: Proceed}
	options.Timeout, options.OpenFile, options.NoStatistics = lockTimeout, l.openFile, true
	err := guard(func() (err error) {
		l.db, err = bbolt.Open(path, 0, &options)
		if err != nil {
			return err
		}
		return l.db.View(l.inspect)
	})
	switch {
	case err == nil:
		return l, nil
	case errors.Is(err, bolterrors.ErrTimeout):
		err = errs.ErrLocked
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrVersionMismatch), errors.Is(err, bolterrors.ErrChecksum):
		err = whyNotBolt(path)
	case strings.HasPrefix(err.Error(), "file size too small"): // bbolt has no sentinel for it.
		err = fmt.Errorf("%w: it was cut short: %w", errs.ErrDamaged, err)
	}
	_ = closeDB(l.db, l.file)
	return nil, files.Reason(err)
}

// openFile keeps bbolt from creating a file, or taking an empty one for a new database.
func (l *File) openFile(path string, flag int, _ fs.FileMode) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%w: it is a folder", errs.ErrNotQueue)
	case info.Size() == 0:
		return nil, fmt.Errorf("%w: it is empty; remove it to start a new queue there", errs.ErrNotQueue)
	}
	l.file, err = os.OpenFile(path, flag&^os.O_CREATE, 0)
	if err != nil {
		return nil, err
	}
	return l.file, nil
}

func (l *File) inspect(tx *bbolt.Tx) (err error) {
	l.info, err = l.file.Stat()
	if err != nil {
		return err
	}
	if tx.Size() > l.info.Size() {
		return fmt.Errorf("%w: it was cut to %d of its %d bytes", errs.ErrDamaged, l.info.Size(), tx.Size())
	}
	meta, err := bolt.NewestMeta(l.file, int64(tx.DB().Info().PageSize))
	if err != nil {
		return err
	}
	ps := bolt.Open(tx, meta)
	l.checked.Store(ps.Checked)
	l.header, err = readHeader(&ps)
	if err != nil {
		return err
	}
	l.id, l.format, l.backupEnd = l.header.ID, l.header.Format, l.header.backupEnd
	l.txid = tx.ID()
	l.ownMetas.Store(new(readMetas(l.file)))
	l.pending.Store(&pending{})
	x, err := readExtent(&ps)
	l.lastStored = x.Last
	return err
}

// initialMmapSize spares the writer early remaps, each of which waits for all
// readers. Windows would grow the file to this size.
func initialMmapSize() int {
	if runtime.GOOS == "windows" {
		return 0
	}
	return 256 << 20
}

// closeDB also frees the file that bbolt leaves open when its Open panics.
func closeDB(db *bbolt.DB, file *os.File) error {
	if db != nil {
		return db.Close()
	}
	if file != nil {
		_ = files.Unlock(file)
		return file.Close()
	}
	return nil
}
