package sqlexport

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/internal/files"
)

// The lock is a file of its own because an export replaces its destination, and
// because closing any descriptor of a database drops the process's SQLite locks on it.
const lockSuffix = "-rewindq-lock"

// A destination is a path, free or holding an export, that we alone may write.
type destination struct {
	path string // absolute, with symbolic links resolved
	lock *files.Lock
}

func claim(path string) (*destination, error) {
	path, err := files.Resolve(path)
	if err != nil {
		return nil, err
	}
	exists, err := holdsExport(path)
	if err != nil {
		return nil, err
	}
	if err := files.CheckDestination(path); err != nil {
		return nil, err
	}
	files.SweepDrafts(filepath.Dir(path))
	model := path
	if !exists {
		blank, err := files.NewDraft(path)
		if err != nil {
			return nil, err
		}
		defer blank.Discard()
		model = blank.Path
	}
	lock, err := files.CreateLock(path+lockSuffix, model)
	if errors.Is(err, files.ErrHeld) {
		return nil, fmt.Errorf("%w; stop that one, or choose another path", ErrBusy)
	}
	return &destination{path, lock}, err
}

func (d *destination) release() { d.lock.Remove() }

// publish puts a finished draft in place.
func (d *destination) publish(draft *files.Draft) error {
	exists, err := holdsExport(d.path) // Writing the draft took time, so look again.
	if err != nil {
		return err
	}
	place := draft.Create
	if exists {
		if err := files.CopyAccess(draft.Path, d.path); err != nil {
			return err
		}
		d.absorbJournal()
		place = draft.Replace
	}
	// SQLite would apply an old file's journal to the new file.
	for _, suffix := range []string{"-journal", "-wal", "-shm"} {
		if err := os.Remove(d.path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return place()
}

// absorbJournal makes the old export whole without its side files, in case we die
// between removing those and replacing it. One too damaged for that is still replaced.
func (d *destination) absorbJournal() {
	if db, err := open(d.path, mirrorSettings); err == nil {
		_ = checkpoint.set(context.Background(), db)
		_ = db.Close()
	}
}

// holdsExport tells an export from a free path, and refuses anything else.
// It changes and creates nothing.
func holdsExport(path string) (bool, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, files.Reason(err)
	case info.IsDir():
		return false, notExport("a folder")
	case info.Mode()&fs.ModeSymlink != 0: // Any other link has been resolved.
		return false, notExport("a link to a missing file")
	case !info.Mode().IsRegular():
		return false, notExport("a special file")
	case info.Size() == 0:
		return false, notExport("an empty file")
	}
	id, err := readApplicationID(path)
	switch {
	case isNotDatabase(err):
		return false, notExport("another kind of file")
	case err != nil:
		return false, fmt.Errorf("see whether it is an export: %w", err)
	case id != applicationID:
		return false, notExport("some other database")
	}
	return true, nil
}

func notExport(what string) error {
	return fmt.Errorf("%w but %s, so it was left alone; choose another path", ErrNotExport, what)
}

// readApplicationID goes through SQLite, which knows how to close a file without
// dropping the locks that other connections in this process have on it.
func readApplicationID(path string) (id int32, err error) {
	db, err := open(path, peekSettings)
	if err != nil {
		return 0, err
	}
	err = db.QueryRow("PRAGMA application_id").Scan(&id)
	return id, errors.Join(err, db.Close())
}
