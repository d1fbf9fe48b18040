//go:build unix && !linux

package files

import (
	"errors"
	"syscall"
)

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }

// isMountPoint is for a single file, which only Linux's containers mount.
func isMountPoint(string) bool { return false }

func syncFileSystem(string) error { return syscall.Sync() }
