package projection

import (
	"cmp"
	"strings"

	"github.com/rewindq/rewindq/eventlog"
)

// gist is the part of an error that says what went wrong. That is the cause in a
// traceback, or else the first line and the last, where commands put theirs.
func gist(failed *eventlog.Event) string {
	text := strings.TrimSpace(failed.Error)
	first, rest, several := strings.Cut(text, "\n")
	panicked := failed.Cause == eventlog.CausePanic
	if !several || panicked && strings.HasPrefix(first, "panic: ") {
		return first
	}
	exit := exitPrefix(first)
	if cause := tracebackCause(text[len(exit):]); cause != "" {
		return exit + cause
	}
	last := strings.TrimSpace(rest[strings.LastIndexByte(rest, '\n')+1:])
	if panicked || strings.HasSuffix(first, last) {
		return first
	}
	return first + " … " + last
}

// exitPrefix is the start of a command's error, as in "exit status 1: ".
func exitPrefix(line string) string {
	end := strings.Index(line, ": ")
	if end < 0 || !strings.HasPrefix(line, "exit status ") && !strings.HasPrefix(line, "ended by signal ") {
		return ""
	}
	return line[:end+len(": ")]
}

// tracebackCause returns the line that names the cause in the last traceback of text, if it has one.
func tracebackCause(text string) string {
	var t traceback
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			t.read(trimmed, line[0])
		}
	}
	if t.origin != "" && t.origin != t.cause {
		return t.cause + " … " + t.origin
	}
	return t.cause
}

// A traceback is read a line at a time. Python and Rust name the error after its
// place. Others name it above its frames, and put an error's own cause further down.
type traceback struct {
	cause        string
	origin       string // the exception that Python's "raise from" began with
	heading      string // the latest line that names an error, since the last frame
	previous     string
	causeFollows bool
}

func (t *traceback) read(line string, firstByte byte) {
	indented := firstByte == ' ' || firstByte == '\t'
	switch {
	case indented && strings.HasPrefix(line, `File "`), strings.HasPrefix(line, "thread '") && strings.HasSuffix(line, ":"):
		t.causeFollows = true
	case t.causeFollows && !indented:
		t.cause = line
		t.causeFollows = false
	case strings.HasPrefix(line, "The above exception was the direct cause"):
		t.origin = cmp.Or(t.origin, t.cause)
	case strings.HasPrefix(line, "During handling of the above exception"):
		t.origin = ""
	case isFrame(line, indented):
		if t.heading != "" || t.cause == "" {
			t.cause = cmp.Or(t.heading, t.previous)
		}
		t.heading = ""
		return
	case firstByte != '\t': // Java indents suppressed exceptions so.
		t.heading = cmp.Or(errorHeading(line), t.heading)
	}
	if !isFrame(line, true) { // A command's error begins with a copy of its last line.
		t.previous = line
	}
}

// isFrame recognizes a line of a stack in Java, Node, .NET or Ruby, and the start of one in Go.
func isFrame(line string, indented bool) bool {
	if !indented {
		return strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:")
	}
	return (strings.HasPrefix(line, "at ") || strings.HasPrefix(line, "from ")) && strings.ContainsAny(line, "(:")
}

// errorHeading returns the error that a line names, without its thread or place, or else nothing.
func errorHeading(line string) string {
	for _, prefix := range []string{"Caused by: ", "[cause]: ", "cause: ", "Unhandled exception. "} {
		if rest, found := strings.CutPrefix(line, prefix); found {
			return rest
		}
	}
	if strings.HasPrefix(line, `Exception in thread "`) {
		_, rest, _ := strings.Cut(line, `" `)
		return rest
	}
	if _, method, isRuby := strings.Cut(line, ":in "); isRuby {
		_, rest, _ := strings.Cut(method, "': ")
		return rest
	}
	class := line
	if end := strings.IndexAny(line, ": "); end >= 0 {
		class = line[:end]
	}
	if strings.HasSuffix(class, "Error") || strings.HasSuffix(class, "Exception") || class == "panic" || strings.HasPrefix(line, "fatal error: ") {
		return line
	}
	return ""
}
