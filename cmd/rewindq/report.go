package main

import (
	"context"
	"errors"
	"strings"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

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
