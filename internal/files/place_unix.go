//go:build unix

package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// placeNew gives the file at from the name to, or returns [fs.ErrExist] if that is taken.
// The old name may stay. File systems differ in which of the ways they offer: exFAT has
// no hard links and, through FUSE, no exclusive rename either.
func placeNew(from, to string) error {
	for _, place := range []func(from, to string) error{os.Link, renameExclusive} {
		if err := place(from, to); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return renameUnderLock(from, to)
}

// renameUnderLock looks and then renames. Its lock keeps other rewindq processes from coming in between.
func renameUnderLock(from, to string) error {
	lock, err := awaitLock(filepath.Join(filepath.Dir(to), ".rewindq-rename.lock"))
	if err != nil {
		return err
	}
	defer lock.Remove()
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(from, to)
}

// awaitLock takes a lock that others hold only for an instant.
func awaitLock(path string) (*Lock, error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if err := createEmpty(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if lock, err := TryLock(path); !errors.Is(err, ErrHeld) && !errors.Is(err, fs.ErrNotExist) {
			return lock, err
		}
	}
	return nil, fmt.Errorf("another process has held %s for a minute; resume or end it", path)
}

// checkReplaceable refuses an existing file that a rename could not replace.
func checkReplaceable(path string, file fs.FileInfo) error {
	if isMountPoint(path) {
		return fmt.Errorf("%s is mounted by itself, and so cannot be replaced (%w); mount its folder instead", path, syscall.EBUSY)
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	ours := func(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }
	if folder.Mode()&fs.ModeSticky != 0 && os.Geteuid() != 0 && !ours(file) && !ours(folder) {
		return fmt.Errorf("%w: in its folder, only its owner may replace %s; run as that user", fs.ErrPermission, path)
	}
	return nil
}

// syncName makes the name of the file at path outlast a power cut, also in a
// folder that we may write to but not read, and so cannot sync by itself.
func syncName(path string) error {
	err := SyncFolderOf(path)
	if errors.Is(err, fs.ErrPermission) {
		return syncFileSystem(path)
	}
	return err
}
