package errorgroup

import (
	"strings"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/traceback"
)

// causeText is the part of an error that says what went wrong. That is the cause in a
// traceback, or else the first line and the last, where commands put theirs.
func causeText(failed *eventlog.Event) string {
	text := strings.TrimSpace(failed.Error)
	first, rest, several := strings.Cut(text, "\n")
	panicked := failed.Cause == eventlog.CausePanic
	if !several || panicked && strings.HasPrefix(first, "panic: ") {
		return first
	}
	exit := exitPrefix(first)
	if cause := traceback.Cause(text[len(exit):]); cause != "" {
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
