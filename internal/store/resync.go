package store

import (
	"errors"
	"io/fs"
	"os"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// syncAgain writes what was just read, and syncs it. A writer that was killed, or
// whose sync failed, can leave bytes that are visible and not on disk.
func syncAgain(file *os.File, data []byte) error {
	_, _ = file.WriteAt(data, 0) // A full disk may refuse even this, and must still be readable.
	return wal.SyncData(file)
}

// syncNameAgain follows a compaction that was killed, or failed, between its rename
// and its sync. A power cut could still bring the old file back, without later commits.
func syncNameAgain(path string) error {
	if err := files.SyncFolderOf(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil // A folder that cannot be read cannot be synced.
}

func syncTailAgain(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(syncAgain(file, data), file.Close())
}
