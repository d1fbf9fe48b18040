package errs

import (
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrNotQueue means that a file holds something other than a queue.
	ErrNotQueue = errors.New("not a rewindq queue")
	// ErrFormatTooNew means that a later release wrote the file.
	ErrFormatTooNew = errors.New("the queue is too new for this release of rewindq")
	// ErrOldFormat means that a file must be copied to the current format before it is written to.
	ErrOldFormat = errors.New("the queue has an earlier format")
	// ErrDamaged means that what a file holds cannot be what was written to it.
	ErrDamaged = errors.New("the queue is damaged")
	// ErrDerived is [ErrDamaged] for damage in what can be derived again from the events.
	ErrDerived = fmt.Errorf("%w", ErrDamaged)
	// ErrLocked means that a writer has the file open.
	ErrLocked = errors.New("another process has the queue open")
	// ErrMoved means that the file's path no longer leads to it, or that another program has overwritten it.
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

// BadRecord explains why the record that what names could not be decoded.
func BadRecord(kind error, what string, err error) error {
	if errors.Is(err, ErrFormatTooNew) {
		return fmt.Errorf("%s: %w; use a newer release", what, err)
	}
	return fmt.Errorf("%w: %s: %w", kind, what, err)
}
