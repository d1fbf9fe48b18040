//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

// CopyAccess gives path, in model's folder or below, the owner, group and mode of
// model, so that a file made under sudo never locks a service out. Only root may
// give a file away: anyone else passes on what they can.
func CopyAccess(path, model string) error {
	info, err := os.Stat(model)
	if err != nil {
		return err
	}
	name, err := filepath.Rel(filepath.Dir(model), path)
	if err != nil {
		return err
	}
	// The folder's owner could swap path for a link, which root must not follow out of it.
	folder, err := os.OpenRoot(filepath.Dir(model))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Chmod(name, info.Mode().Perm()); err != nil {
		return err
	}
	ids := info.Sys().(*syscall.Stat_t)
	err = folder.Lchown(name, int(ids.Uid), int(ids.Gid))
	if errors.Is(err, fs.ErrPermission) {
		err = folder.Lchown(name, -1, int(ids.Gid))
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// SameDevice reports whether two files exist and are on one file system.
func SameDevice(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}
