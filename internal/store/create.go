package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/uuid"
	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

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
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockTimeout, PageSize: bolt.PageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		if _, err := tx.CreateBucket(bolt.MetaBucket); err != nil {
			return err
		}
		_, err := tx.CreateBucket(bolt.EventsBucket)
		return errors.Join(err, Header{Format: Format, ID: id}.write(tx), writeMeta(tx, ExtentKey, &Extent{}))
	})
	return errors.Join(err, db.Close())
}
