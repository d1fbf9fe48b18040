package eventlog

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var (
	// ErrNotQueue means that a file holds something other than a queue.
	ErrNotQueue = errors.New("not a rewindq queue")
	// ErrFormatTooNew means that a later release wrote the file.
	ErrFormatTooNew = errors.New("the queue is too new for this release of rewindq")
	// ErrDamaged means that what a file holds cannot be what was written to it.
	ErrDamaged = errors.New("the queue is damaged")
	// ErrLocked means that a writer has the file open.
	ErrLocked = errors.New("another process has the queue open")
	// ErrMoved means that the file's path no longer leads to it.
	ErrMoved = errors.New("the queue's file was deleted or replaced while in use")
)

// guard runs f, which reads a mapped file. bbolt trusts its pages, so damage
// shows as a panic or a memory fault.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: a page cannot be read: %v", ErrDamaged, cause)
		}
	}()
	return f()
}

// badRecord explains why the record that what names could not be decoded.
func badRecord(what string, err error) error {
	if errors.Is(err, ErrFormatTooNew) {
		return fmt.Errorf("%s: %w; use a newer release", what, err)
	}
	return fmt.Errorf("%w: %s: %w", ErrDamaged, what, err)
}
