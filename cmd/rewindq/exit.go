package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// An exitError decides the exit status, whatever it wraps.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// errReported fails a command that has already said why.
var errReported = errors.New("the failure has been reported")

// finish reports how a command ended, and returns the exit status.
func (a *app) finish(cmd *cobra.Command, err error) int {
	a.out.Flush()
	err = cmp.Or(err, a.out.Err())
	if err == nil || errors.Is(err, display.ErrClosed) {
		return exitDone
	}
	if errors.Is(err, errReported) {
		return exitFailed
	}
	a.report(err)
	status := a.statusOf(err)
	if status == exitUsage {
		a.say(display.Dim.Textf("See: %s --help", cmd.CommandPath()))
	}
	return status
}

func (a *app) statusOf(err error) int {
	if decided, ok := errors.AsType[exitError](err); ok {
		return decided.status
	}
	if !a.running || errors.Is(err, queue.ErrInvalid) && !errors.Is(err, queue.ErrNotFound) {
		return exitUsage
	}
	return exitFailed
}
