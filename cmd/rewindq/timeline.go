package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

const (
	clockLayout = "15:04:05.000"
	kindWidth   = len(queue.EventSucceeded)
	stateWidth  = len(queue.Succeeded)
)

// A timeline prints a job's events under the attempts that they belong to.
type timeline struct {
	out      *display.Printer
	seqWidth int
	day      string
	before   queue.Change   // the latest that changed the job's state
	errors   map[string]int // the attempt that first failed with each
}

func printTimeline(out *display.Printer, history []queue.Change) {
	t := timeline{
		out: out, day: dayOf(history[0].Time), errors: map[string]int{},
		seqWidth: 2 + max(len("SEQ"), len(decimal(history[len(history)-1].Seq))),
	}
	t.row("SEQ", "TIME", display.Dim.Textf("%-*s   STATE", kindWidth, "EVENT"))
	for _, change := range history {
		t.printHeadings(change)
		if change.Kind == queue.EventNoted {
			t.printNote(change.Event)
			continue
		}
		t.eventRow(change.Event, display.Text(string(change.Kind)).Pad(kindWidth), display.Dim.Text(" → "),
			stateSpan(change.Job.State).Pad(stateWidth), display.Text("  "+t.detail(change)))
		switch change.Kind {
		case queue.EventFailed:
			t.printError(change.Event)
		case queue.EventSucceeded:
			if change.Result != nil {
				out.Line(t.margin(), display.Dim.Text("result "), display.Text(string(change.Result)).Clip(previewWidth))
			}
		}
		t.before = change
	}
}

func (t *timeline) printHeadings(c queue.Change) {
	if c.Kind == queue.EventClaimed {
		t.out.Line()
		worker := display.Text(" on " + c.Worker)
		if c.Version != "" {
			worker = display.Textf(" on %s, build %s", c.Worker, c.Version)
		}
		t.out.Line(display.Bold.Textf("Attempt %d of %d", c.Attempt, c.Job.MaxAttempts), worker)
	} else if c.Reason == queue.ReasonManual || c.Kind == queue.EventCancelled && t.before.Job.State != queue.Running {
		t.out.Line() // It is no part of the attempt above.
	}
	if day := dayOf(c.Time); day != t.day {
		t.day = day
		t.row("", day)
	}
}

func (t *timeline) detail(c queue.Change) string {
	elapsed := c.Time.Sub(t.before.Time)
	ran := ""
	if t.before.Job.State == queue.Running {
		ran = "ran " + words.Duration(elapsed)
	}
	switch c.Kind {
	case queue.EventClaimed:
		waited := "waited " + words.Duration(elapsed)
		if due := t.before.Job.RunAt; due.After(t.before.Time) {
			waited += fmt.Sprintf(" (%s past due)", words.Duration(c.Time.Sub(due)))
		}
		return waited
	case queue.EventFailed:
		if c.Cause == queue.CauseLost { // Nobody knows for how long it ran.
			return fmt.Sprintf("cause: %s; noticed %s after it began", c.Cause, words.Duration(elapsed))
		}
		return words.Clauses(ran, "cause: "+string(c.Cause))
	case queue.EventEnqueued:
		return dueAt(c.Event)
	case queue.EventRetried:
		return words.Clauses(words.Reason(c.Event), dueAt(c.Event), attemptsLeft(c.Job))
	case queue.EventReleased:
		return words.Clauses(ran, words.Reason(c.Event), words.Due(c.Event), "not counted")
	}
	return words.Clauses(ran, words.Reason(c.Event))
}

// printError spells a long error out only once, so that one which differs stands out.
func (t *timeline) printError(e queue.Event) {
	first, seen := t.errors[e.Error]
	if !seen {
		t.errors[e.Error] = e.Attempt
	}
	bar := display.Red.Text("│ ")
	if seen && len(display.Lines(e.Error)) > 2 {
		t.out.Line(t.margin(), bar, display.Text(words.FirstLine(e.Error)))
		t.out.Line(t.margin(), bar, display.Dim.Textf("… the rest as in attempt %d", first))
	} else {
		t.out.Block(display.Plain, e.Error, t.margin(), bar)
	}
}

func (t *timeline) printNote(e queue.Event) {
	label := display.Dim.Text("  " + string(e.Note) + " ").Pad(kindWidth + len("   "))
	first, rest, more := strings.Cut(strings.TrimRight(words.Note(e), "\n"), "\n")
	if e.Note == queue.NoteStack {
		first, rest, more = words.StackHeading, e.Text, true
	}
	text := display.Text(first)
	if e.Note == queue.NoteStep || e.Note == queue.NoteSucceeded {
		text = text.Clip(previewWidth)
	}
	t.eventRow(e, label, text)
	if more {
		t.out.Block(display.Plain, rest, t.margin(), display.Dim.Text("│ "))
	}
}

func (t *timeline) eventRow(e queue.Event, rest ...display.Span) {
	t.row(decimal(e.Seq), e.Time.Local().Format(clockLayout), rest...)
}

func (t *timeline) row(seq, clock string, rest ...display.Span) {
	start := display.Dim.Textf("%*s  %-*s  ", t.seqWidth, seq, len(clockLayout), clock)
	t.out.Line(append([]display.Span{start}, rest...)...)
}

// margin is narrow, to leave room for the long lines of a stack.
func (t *timeline) margin() display.Span { return display.Span{}.Pad(t.seqWidth + 2) }

func dayOf(t time.Time) string { return t.Local().Format("2006-01-02 MST") }

func dueAt(e queue.Event) string { return cmp.Or(words.Due(e), "due at once") }

func attemptsLeft(job queue.Job) string {
	return words.Count(job.MaxAttempts-job.Attempts, "attempt") + " left"
}
