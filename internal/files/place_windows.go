package files

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// placeNew gives the file at from the name to, or returns [fs.ErrExist] if that is taken.
func placeNew(from, to string) error {
	fromName, fromErr := windows.UTF16PtrFromString(from)
	toName, toErr := windows.UTF16PtrFromString(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	return windows.MoveFileEx(fromName, toName, windows.MOVEFILE_WRITE_THROUGH)
}

// Windows has neither sticky folders nor mounts of a single file.
func checkReplaceable(string, fs.FileInfo) error { return nil }

func syncName(path string) error { return SyncFolderOf(path) }
