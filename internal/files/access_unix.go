//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CopyAccess gives the file at path the owner, group and mode of model, so that a file
// made under sudo never locks a service out. It passes on what it can: only root may
// give a file away, and some file systems keep no owners or modes.
func CopyAccess(path, model string) error {
	// The folder's owner could swap path for a link, which root must not follow.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return copyAccess(model, f.Chmod, f.Chown)
}

// CopySocketAccess is [CopyAccess] for a socket, which cannot be opened. It lies in model's folder or below.
func CopySocketAccess(path, model string) error {
	name, err := filepath.Rel(filepath.Dir(model), path)
	if err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(model)) // No link leads out of it.
	if err != nil {
		return err
	}
	defer folder.Close()
	return copyAccess(model,
		func(mode fs.FileMode) error { return folder.Chmod(name, mode) },
		func(uid, gid int) error { return folder.Lchown(name, uid, gid) })
}

func copyAccess(model string, chmod func(fs.FileMode) error, chown func(uid, gid int) error) error {
	info, err := os.Stat(model)
	if err != nil {
		return err
	}
	if err := chmod(info.Mode().Perm()); err != nil && !notSettable(err) {
		return err
	}
	ids := info.Sys().(*syscall.Stat_t)
	err = chown(int(ids.Uid), int(ids.Gid))
	if notSettable(err) {
		err = chown(-1, int(ids.Gid))
	}
	if notSettable(err) {
		return nil
	}
	return err
}

// notSettable reports whether an owner or a mode cannot be set here. EINVAL is for an id that a container lacks.
func notSettable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}
