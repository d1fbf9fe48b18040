package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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

// report prints an error after the results that came before it.
func (a *app) report(err error) {
	a.out.Flush()
	message := err.Error()
	if errors.Is(err, context.Canceled) && !errors.Is(err, queue.ErrOutcomeUnknown) {
		message = "interrupted"
	}
	first, rest, more := strings.Cut(message+a.advice(err), "\n")
	a.log.Line(display.Red.Text("rewindq: "), display.Text(first))
	if more {
		a.log.Block(display.Plain, rest)
	}
	a.log.Flush()
}

// advice is the next step after an error of the library, which knows no commands.
func (a *app) advice(err error) string {
	switch {
	case errors.Is(err, queue.ErrNotFound):
		return "\nSee which jobs there are with: " + a.suggest("list")
	case errors.Is(err, queue.ErrOutcomeUnknown):
		return "\nBefore you repeat the command, check with: " + a.suggest("list")
	case errors.Is(err, queue.ErrUnauthorized):
		return "\nSet $REWINDQ_TOKEN to the server's token."
	case errors.Is(err, queue.ErrReadOnly) && a.isRemote():
		return "\nSet $REWINDQ_TOKEN to the token that may change the queue."
	case errors.Is(err, queue.ErrNotQueue) && !a.isRemote():
		return "\nName a queue's file with --db or $REWINDQ_DB."
	case errors.Is(err, queue.ErrDamaged):
		return "\nKeep a copy of the file, and of any that end in .tail, as evidence."
	case errors.Is(err, queue.ErrPruned):
		return "\nJobs that were kept still have their whole histories: " + a.suggest("replay", "ID")
	}
	return ""
}

// say prints a line on stderr at once.
func (a *app) say(spans ...display.Span) {
	a.log.Line(spans...)
	a.log.Flush()
}
