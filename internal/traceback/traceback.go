// Package traceback finds the cause in what Python, Java, Node, Ruby, Go or Rust prints when it fails.
package traceback

import (
	"cmp"
	"strings"
)

// Cause is the line that names the cause, if text ends in a traceback.
func Cause(text string) string {
	var r Reader
	for line := range strings.Lines(text) {
		r.Add(line)
	}
	return r.Cause()
}

// A Reader takes text a line at a time. Python and Rust name the error after its
// place. Others name it above its frames, and put an error's own cause further down.
type Reader struct {
	cause        string
	origin       string // the exception that Python's "raise from" began with
	heading      string // the latest line that names an error, since the last frame
	previous     string
	causeFollows bool
	unindented   int // lines in a row
}

// maxLinesAfter allows for a message of several lines. After more, the program has gone on.
const maxLinesAfter = 20

// directCause begins the line that Python prints between the tracebacks of a "raise from".
const directCause = "The above exception was the direct cause"

// Cause is the line that names the cause, if what was read ends in a traceback.
func (r *Reader) Cause() string {
	if r.origin != "" && r.origin != r.cause {
		return r.cause + " … " + r.origin
	}
	return r.cause
}

// Add reads the next line.
func (r *Reader) Add(raw string) {
	line := strings.TrimSpace(raw)
	if line == "" {
		return
	}
	indented := raw[0] == ' ' || raw[0] == '\t'
	r.unindented++
	if indented {
		r.unindented = 0
	}
	if r.unindented > maxLinesAfter {
		r.cause, r.origin = "", ""
	}
	switch {
	case indented && strings.HasPrefix(line, `File "`), strings.HasPrefix(line, "thread '") && strings.HasSuffix(line, ":"):
		r.causeFollows = true
	case r.causeFollows && !indented:
		r.cause = line
		r.causeFollows = false
	case strings.HasPrefix(line, directCause):
		r.origin = cmp.Or(r.origin, r.cause)
	case strings.HasPrefix(line, "Traceback (most recent") && !strings.HasPrefix(r.previous, directCause):
		r.origin = "" // The earlier exception did not cause this one.
	case isFrame(line, indented):
		if r.heading != "" || r.cause == "" {
			r.cause = cmp.Or(r.heading, r.previous)
		}
		r.heading = ""
		return
	case raw[0] != '\t': // Java indents suppressed exceptions so.
		r.heading = cmp.Or(errorHeading(line), r.heading)
	}
	if !isFrame(line, true) { // A command's error begins with a copy of its last line.
		r.previous = line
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
