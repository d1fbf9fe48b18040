package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

var reasonWords = map[queue.Reason]string{
	queue.ReasonShutdown:    "its worker shut down",
	queue.ReasonSnooze:      "snoozed by its handler",
	queue.ReasonUndelivered: "its worker never began it",
	queue.ReasonManual:      "on request",
	queue.ReasonAnnounced:   "a worker for its task appeared",
	queue.ReasonExhausted:   "no attempts left",
	queue.ReasonPermanent:   "the error is permanent",
}

// reasonOf says why a job was released, retried or given up.
func reasonOf(e queue.Event) string { return cmp.Or(reasonWords[e.Reason], string(e.Reason)) }

// dueOf says when an event made its job due, unless that was at once.
func dueOf(e queue.Event) string {
	if !e.RunAt.After(e.Time) {
		return ""
	}
	return "due in " + display.Duration(e.RunAt.Sub(e.Time))
}

// noteOf is what a noted event says.
func noteOf(e queue.Event) string {
	if e.Note != queue.NoteProgress {
		return e.Text
	}
	if e.Total <= 0 {
		return decimal(e.Done)
	}
	return fmt.Sprintf("%d of %d (%d%%)", e.Done, e.Total, int64(100*float64(e.Done)/float64(e.Total)))
}

// joinClauses joins those that are not empty.
func joinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}
