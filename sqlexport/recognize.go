package sqlexport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rewindq/rewindq/internal/files"
)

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
