//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// syncFlag opens even a read-only file for syncing.
const syncFlag = os.O_RDONLY

func syncDir(dir string) error { return syncPath(dir, os.O_RDONLY) }

func tryLock(f *os.File) error {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrHeld
	}
	return err
}

// Unlock frees the lock that f holds, and leaves f open.
func Unlock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

func removeAndRelease(l *Lock) {
	_ = os.Remove(l.File.Name())
	l.Release()
}

// CopyAccess gives path the owner, group and mode of model, so that a file
// made under sudo never locks a service out. Only root may give a file away:
// anyone else passes on what they can.
func CopyAccess(path, model string) error {
	info, err := os.Stat(model)
	if err != nil {
		return err
	}
	if err := os.Chmod(path, info.Mode().Perm()); err != nil {
		return err
	}
	ids := info.Sys().(*syscall.Stat_t)
	err = os.Lchown(path, int(ids.Uid), int(ids.Gid))
	if errors.Is(err, fs.ErrPermission) {
		err = os.Lchown(path, -1, int(ids.Gid))
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
