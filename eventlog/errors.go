package eventlog

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

var (
	// ErrNotQueue means that a file holds something other than a queue.
	ErrNotQueue = errors.New("not a rewindq queue")
	// ErrFormatTooNew means that a later release wrote the file.
	ErrFormatTooNew = errors.New("the queue is too new for this release of rewindq")
	// ErrDamaged means that what a file holds cannot be what was written to it.
	ErrDamaged = errors.New("the queue is damaged")
	// ErrDerived is [ErrDamaged] for damage in what can be derived again from the events.
	ErrDerived = fmt.Errorf("%w", ErrDamaged)
	// ErrLocked means that a writer has the file open.
	ErrLocked = errors.New("another process has the queue open")
	// ErrMoved means that the file's path no longer leads to it.
	ErrMoved = errors.New("the queue's file was deleted or replaced while in use")
)

const (
	rebuildAdvice = "`rewindq rebuild` derives that again from the events"
	salvageAdvice = "`rewindq salvage NEWFILE` copies what can be saved, and lists what cannot"
)

// Advise adds the next step to an error that reports damage, unless it has one.
func Advise(err error) error {
	switch {
	case !errors.Is(err, ErrDamaged), strings.Contains(err.Error(), rebuildAdvice), strings.Contains(err.Error(), salvageAdvice):
		return err
	case errors.Is(err, ErrDerived):
		return fmt.Errorf("%w; %s", err, rebuildAdvice)
	}
	return fmt.Errorf("%w; %s", err, salvageAdvice)
}

// An abort carries an error to [guard] from where it cannot be returned.
type abort struct{ error }

func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

// guard runs f, which reads a mapped file. A disk that fails, or a file that is cut
// while it is open, shows as a memory fault.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			err = fmt.Errorf("%w: a page cannot be read: %v", ErrDamaged, cause)
		}
	}()
	return f()
}

// badRecord explains why the record that what names could not be decoded.
func badRecord(kind error, what string, err error) error {
	if errors.Is(err, ErrFormatTooNew) {
		return fmt.Errorf("%s: %w; use a newer release", what, err)
	}
	return fmt.Errorf("%w: %s: %w", kind, what, err)
}
