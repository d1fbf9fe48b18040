// Package presence tells whether a worker on this machine is alive, by a lock
// that the kernel frees at its death. A process id could not: it may be reused,
// or belong to another container.
package presence

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/rewindq/rewindq/internal/files"
)

// Status is what a worker's lock says.
type Status int

// The answers of [Probe].
const (
	Unknown Status = iota // the lock cannot be looked at, which proves nothing
	NoLock                // there is no lock to ask, so the worker's lease decides
	Alive
	Dead
)

const infix = ".worker-"

func lockPath(queuePath, workerID string) string { return queuePath + infix + workerID }

// Hold shows that a worker of the queue at queuePath is alive, until the lock is freed.
func Hold(queuePath, workerID string) (*files.Lock, error) {
	for {
		lock, err := files.CreateLock(lockPath(queuePath, workerID), queuePath)
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, files.ErrHeld) { // Only a passing probe can hold a new id's lock.
			return nil, fmt.Errorf("create the worker's lock file: %w", err)
		}
		runtime.Gosched()
	}
}

// Probe asks a worker's lock. An error comes with [Unknown].
func Probe(queuePath, workerID string) (Status, error) {
	lock, err := files.TryLock(lockPath(queuePath, workerID))
	switch {
	case err == nil:
		lock.Release()
		return Dead, nil
	case errors.Is(err, files.ErrHeld):
		return Alive, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENAMETOOLONG):
		return NoLock, nil
	}
	return Unknown, err
}

// Forget removes a worker's lock file, unless the worker is alive.
func Forget(queuePath, workerID string) {
	if lock, err := files.TryLock(lockPath(queuePath, workerID)); err == nil {
		lock.Remove()
	}
}

// List returns the workers that have a lock file.
func List(queuePath string) (workerIDs []string) {
	entries, _ := os.ReadDir(filepath.Dir(queuePath)) // Unlisted files are only left lying.
	for _, entry := range entries {
		id, found := strings.CutPrefix(entry.Name(), filepath.Base(queuePath)+infix)
		if info, err := entry.Info(); found && err == nil && info.Size() == 0 {
			workerIDs = append(workerIDs, id)
		}
	}
	return workerIDs
}

type lockKey struct{}

// WithLock returns a context from which handlers can get their worker's lock.
func WithLock(ctx context.Context, lock *files.Lock) context.Context {
	return context.WithValue(ctx, lockKey{}, lock.File)
}

// LockFile returns the file that holds the lock of a handler's worker, or nil.
// The worker counts as alive for as long as a child process keeps the file open.
func LockFile(ctx context.Context) *os.File {
	file, _ := ctx.Value(lockKey{}).(*os.File)
	return file
}
