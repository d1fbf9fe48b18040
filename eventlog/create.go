package eventlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/uuid"
	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/files"
)

// bbolt writes each page with a system call of its own. Twice the usual size makes
// large commits a sixth faster and small ones no slower; more would.
const pageSize = 8 << 10

// Create makes an empty queue at path, unless something is there. bbolt's own
// creation is not atomic, so the file gets its name only once it is complete.
func Create(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return files.Reason(err)
	}
	path, err := files.Resolve(path)
	if err != nil {
		return fmt.Errorf("find its folder: %w", err)
	}
	if err := files.CheckDestination(path); err != nil {
		return err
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
		if _, err := tx.CreateBucket(metaBucket); err != nil {
			return err
		}
		_, err := tx.CreateBucket(eventsBucket)
		return errors.Join(err, header{format: Format, id: id}.write(tx), writeMeta(tx, extentKey, &extent{}))
	})
	return errors.Join(err, db.Close())
}
