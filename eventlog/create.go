package eventlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/google/uuid"
	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/files"
)

// Format is the version of the file's layout that this release writes.
const Format = 1

// bbolt writes each page with a system call of its own. Twice the usual size makes
// large commits a sixth faster and small ones no slower; more would.
const pageSize = 8 << 10

var (
	metaBucket    = []byte("rewindq")
	eventsBucket  = []byte("events")
	derivedBucket = []byte("derived")
	formatKey     = []byte("format")
	// kindKey holds the highest code of any event kind in the log. An older release
	// would not meet a kind that lies behind the checkpoint, and yet must refuse it.
	kindKey = []byte("newest_kind")
	idKey   = []byte("id")
)

// Create makes an empty queue at path, unless something is there. bbolt's own
// creation is not atomic, so the file gets its name only once it is complete.
func Create(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return files.Reason(err)
	}
	draft, err := files.NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := Initialize(draft.Path, uuid.NewString()); err != nil {
		return err
	}
	if err := draft.Create(); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // Another process was quicker.
}

// Initialize turns the empty file at path into an empty queue with the given id.
func Initialize(path, id string) error {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, PageSize: pageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket(metaBucket)
		if err != nil {
			return err
		}
		_, err = tx.CreateBucket(eventsBucket)
		return errors.Join(err, meta.Put(formatKey, []byte(strconv.Itoa(Format))), meta.Put(idKey, []byte(id)))
	})
	return errors.Join(err, db.Close())
}

// identify returns the id of the queue that tx reads, if this release can read it.
func identify(tx *bbolt.Tx) (string, error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return "", fmt.Errorf("%w: it is the bbolt database of another program", ErrNotQueue)
	}
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	if format > Format {
		return "", fmt.Errorf("%w: it is format %d and this build reads up to %d; use a newer release",
			ErrFormatTooNew, format, Format)
	}
	if kind := newestKind(meta); kind >= len(kinds) {
		return "", fmt.Errorf("%w: it holds events of the unknown kind %d; use a newer release", ErrFormatTooNew, kind)
	}
	id, idErr := uuid.ParseBytes(meta.Get(idKey))
	if err != nil || idErr != nil || tx.Bucket(eventsBucket) == nil {
		return "", fmt.Errorf("%w: its format, its id or its log is missing", ErrDamaged)
	}
	return id.String(), nil
}

func newestKind(meta *bbolt.Bucket) int {
	code, _ := strconv.Atoi(string(meta.Get(kindKey))) // An empty log has none.
	return code
}
