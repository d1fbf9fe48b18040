//go:build unix

package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// syncFlag opens even a read-only file for syncing.
const syncFlag = os.O_RDONLY

// SyncFolderOf makes the name of the file at path outlast a power cut.
func SyncFolderOf(path string) error { return syncPath(filepath.Dir(path), os.O_RDONLY) }

func tryLock(f *os.File) error {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrHeld
	}
	return err
}

// Unlock frees the lock that f holds, and leaves f open.
func Unlock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

// Remove deletes the lock's file and frees the lock.
func (l *Lock) Remove() {
	_ = os.Remove(l.File.Name())
	l.Release()
}

// SameDevice reports whether two files exist and are on one file system.
func SameDevice(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}
