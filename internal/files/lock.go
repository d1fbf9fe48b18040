package files

import (
	"errors"
	"io/fs"
	"os"
)

// ErrHeld means that another open file, here or in another process, has the lock.
var ErrHeld = errors.New("the lock is held")

// A Lock is an exclusive lock that the kernel frees when its holder dies.
type Lock struct {
	// File holds the lock. A child process that is given it holds the lock too.
	File *os.File
	info fs.FileInfo
}

// TryLock locks the existing file at path, or returns [ErrHeld] at once.
func TryLock(path string) (*Lock, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil {
		err = tryLock(f)
	}
	if err == nil && !StillAt(path, info) {
		err = fs.ErrNotExist // Its last holder removed it after we opened it.
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Lock{File: f, info: info}, nil
}

// CreateLock is [TryLock] for a file that may be missing. A new one appears
// with the owner, group and mode of the file at model.
func CreateLock(path, model string) (*Lock, error) {
	for {
		lock, err := TryLock(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return lock, err
		}
		if err := createLike(path, model); err != nil {
			return nil, err
		}
	}
}

func createLike(path, model string) error {
	draft, err := NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := CopyAccess(draft.Path, model); err != nil {
		return err
	}
	// No sync: a lock means nothing after a power cut.
	err = placeNew(draft.Path, path)
	if errors.Is(err, fs.ErrExist) {
		if info, statErr := os.Lstat(path); statErr != nil || info.Mode().IsRegular() {
			return nil
		}
	}
	return err
}

// Intact reports whether the locked file is still at its path.
func (l *Lock) Intact() bool { return StillAt(l.File.Name(), l.info) }

// Release frees the lock and leaves its file.
func (l *Lock) Release() {
	// Closing alone would leave it with a child that is between fork and exec.
	_ = Unlock(l.File)
	_ = l.File.Close()
}
