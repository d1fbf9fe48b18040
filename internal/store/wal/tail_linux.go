package wal

import (
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache makes a synced write a tenth to a third faster, on file systems that allow it.
func bypassCache(file *os.File) { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_DIRECT) }

// SyncData syncs a file's content, and not its times.
func SyncData(file *os.File) error {
	return os.NewSyscallError("fdatasync", unix.Fdatasync(int(file.Fd())))
}

// Exists does not stat: once a file's time was asked for, its next write must
// record a finer one, which makes a synced write half as slow again.
func Exists(path string) bool { return unix.Faccessat(unix.AT_FDCWD, path, unix.F_OK, 0) == nil }
