package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

var reasonWords = map[queue.Reason]string{
	queue.ReasonShutdown:    "its worker shut down",
	queue.ReasonSnooze:      "snoozed by its handler",
	queue.ReasonUndelivered: "its worker never began it",
	queue.ReasonManual:      "on request",
	queue.ReasonAnnounced:   "a worker for its task appeared",
	queue.ReasonExhausted:   "no attempts left",
	queue.ReasonCrash:       "other jobs were lost too, so it gets one attempt alone",
	queue.ReasonRestore:     "this is a restored backup",
	queue.ReasonDamage:      "the last commit before a crash was damaged",
	queue.ReasonSalvage:     "written by a salvage",
	queue.ReasonPermanent:   "the error is permanent",
}

const unblockedWords = "its parents have succeeded"

// reasonOf says why a job was released, retried, cancelled or given up.
func reasonOf(e queue.Event) string {
	if e.Reason == queue.ReasonParent {
		return fmt.Sprintf("along with job %d, which it waited for", e.Subject)
	}
	return cmp.Or(reasonWords[e.Reason], string(e.Reason))
}

// waitOf says that an event left its job waiting, if it did.
func waitOf(e queue.Event) string {
	if e.Waiting {
		return "waits for its parents"
	}
	return ""
}

// jobList names the first few of some jobs, and is empty if there are none.
func jobList(ids []int64) string {
	const named = 10
	words := make([]string, min(len(ids), named))
	for i := range words {
		words[i] = decimal(ids[i])
	}
	switch list := strings.Join(words, ", "); {
	case len(ids) <= 1:
		return labelled("job", list)
	case len(ids) > named:
		return fmt.Sprintf("jobs %s and %d more", list, len(ids)-named)
	default:
		return "jobs " + list
	}
}

// labelled puts a label before a value, unless that is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

// dueOf says when an event made its job due, unless that was at once.
func dueOf(e queue.Event) string {
	if !e.RunAt.After(e.Time) {
		return ""
	}
	return "due in " + words.Duration(e.RunAt.Sub(e.Time))
}

// noteOf is what a noted event says.
func noteOf(e queue.Event) string {
	switch e.Note {
	case queue.NoteStep:
		return e.Text + " → " + cmp.Or(string(e.Value), "null")
	case queue.NoteDuplicate:
		return "an enqueue met its unique key; idempotency key " + e.Idempotent
	case queue.NoteSucceeded:
		return joinClauses("after the cancel", labelled("result", string(e.Result)))
	case queue.NoteFailed:
		return "after the cancel: " + e.Error
	case queue.NoteProgress:
		if e.Total <= 0 {
			return decimal(e.Done)
		}
		return fmt.Sprintf("%d of %d (%d%%)", e.Done, e.Total, int64(100*float64(e.Done)/float64(e.Total)))
	}
	return e.Text
}

// joinClauses joins those that are not empty.
func joinClauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}
