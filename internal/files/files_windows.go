package files

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// Windows syncs only a file that is open for writing.
const syncFlag = os.O_RDWR

// SyncFolderOf does nothing: Windows cannot sync a folder, and NTFS journals its entries.
func SyncFolderOf(string) error { return nil }

// lockedByte is the byte that bbolt locks, far past any content.
func lockedByte() *windows.Overlapped {
	return &windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
}

func tryLock(f *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrHeld
	}
	return err
}

// Unlock frees the lock that f holds, and leaves f open.
func Unlock(f *os.File) error {
	return windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte())
}

// Remove frees the lock and deletes its file. Windows refuses to delete an open file, so no holder's file can go missing.
func (l *Lock) Remove() {
	l.Release()
	_ = os.Remove(l.File.Name())
}

// CopyAccess does nothing: a new file inherits its folder's access list.
func CopyAccess(_, _ string) error { return nil }

// CopySocketAccess does nothing, like [CopyAccess].
func CopySocketAccess(_, _ string) error { return nil }

// SameDevice is for two files of one folder, and Windows cannot mount a single file.
func SameDevice(_, _ string) bool { return true }
