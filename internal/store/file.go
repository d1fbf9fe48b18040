// Package store keeps numbered records and derived tables in a bbolt file, with a
// write-ahead tail beside it. It does not know what an event means.
package store

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store/bolt"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// A File is an open queue file. One goroutine may commit while others read.
type File struct {
	// Intercept wraps each step: the one seam through which tests bring faults.
	// Set it before the first commit.
	Intercept Interceptor

	db         *bbolt.DB
	file       *os.File
	info       fs.FileInfo
	id         string
	format     int
	backupEnd  int64
	tailEnd    wal.End
	ownMetas   atomic.Pointer[metaPair] // as the open, or the last commit, left them
	txid       int                      // the file's last commit when it was opened
	lastStored int64                    // the Seq of its last event then
	pending    atomic.Pointer[pending]
	checked    atomic.Pointer[bolt.Checked]
	blocks     blockCache
	prefetched prefetched
	oldTables  bool // they are laid out otherwise, and read as empty

	committer
	header         Header
	unsafeToCommit error // why bbolt must take no more commits
}

// ID is the queue's UUID, which its copies share.
func (l *File) ID() string { return l.id }

// Format is the version of the file's layout.
func (l *File) Format() int { return l.format }

// IgnoreTables makes the derived tables of a read-only file read as empty. No read may be under way.
func (l *File) IgnoreTables() { l.oldTables = true }

// NewestKind is the highest code of any event kind that the file held when it was opened.
func (l *File) NewestKind() int { return l.header.newestKind }

// LastStored is the Seq of the last event that the file, without its tail, held when it was opened.
func (l *File) LastStored() int64 { return l.lastStored }

// TailEnd says what the open found after the last sound frame of the tail, and dropped.
func (l *File) TailEnd() wal.End { return l.tailEnd }

// BackupEnd is the Seq that followed the file's last event when it was made as a
// backup, or 0 if it is no backup.
func (l *File) BackupEnd() int64 { return l.backupEnd }

// SetBackupEnd takes effect with the next commit to the file. No read may be under way.
func (l *File) SetBackupEnd(seq int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.backupEnd = seq
	l.header.backupEnd = seq
}

// Moved reports whether the file was deleted, replaced or overwritten since it was opened.
func (l *File) Moved() bool { return !files.StillAt(l.file.Name(), l.info) || l.overwritten() }

// Stale reports whether the file has changed since it was opened.
func (l *File) Stale() bool { return l.lastTxid() != l.txid || l.Moved() }

// lastTxid returns bbolt's number for its last commit, or -1 if it cannot be read.
func (l *File) lastTxid() int {
	txid := -1
	_ = l.Read(func(r *Reader) error {
		txid = r.txid
		return nil
	})
	return txid
}

// Close leaves the whole queue in the file, waits for reads in progress, and
// closes it. If the tail cannot be moved, it stays, and the next open reads it.
func (l *File) Close() error { return errors.Join(l.StopWriting(), l.db.Close()) }

// StopWriting is the quick part of [File.Close]. To unmap a large file, and free a deleted one, takes longer.
func (l *File) StopWriting() error { return l.stop(l.flushTail) }

// Abandon closes the log and writes nothing more, as is right after a failure.
func (l *File) Abandon() error { return errors.Join(l.stop(func() error { return nil }), l.db.Close()) }

func (l *File) stop(last func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	err := last()
	_ = l.finishMove() // What it failed to store is in the tail.
	l.closed, l.tailInUse = true, false
	if l.quiet != nil {
		l.quiet.Stop()
	}
	// A failed commit may have named the tail, or may not have dropped it.
	if l.tail != nil && l.header.Epoch == 0 && !l.failed {
		l.tail.Discard()
	} else if l.tail != nil {
		_ = l.tail.File.Close()
	}
	return err
}
