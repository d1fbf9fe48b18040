package shell

import (
	"bytes"
	"strings"

	"github.com/rewindq/rewindq/internal/traceback"
)

const (
	maxLineBytes   = 2 << 10
	maxEndingBytes = 2 << 10
)

// A stderrWriter logs each line of a command's stderr, and keeps the end for its error.
type stderrWriter struct {
	logLine func(string)
	line    prefix
	tail    []byte
	written int64
	trace   traceback.Reader // sees every line, because a long stack pushes its cause out of tail
}

func (w *stderrWriter) Write(p []byte) (int, error) {
	w.written += int64(len(p))
	w.tail = append(w.tail, p...)
	if extra := len(w.tail) - maxEndingBytes; extra > 0 {
		w.tail = append(w.tail[:0], w.tail[extra:]...)
	}
	for piece := range bytes.Lines(p) {
		text := trimLineEnd(piece)
		w.line.add(text, maxLineBytes)
		if len(text) < len(piece) {
			w.endLine()
		}
	}
	return len(p), nil
}

func (w *stderrWriter) endLine() {
	line := w.line.text()
	w.logLine(line)
	w.trace.Add(line)
	w.line = prefix{kept: w.line.kept[:0]}
}

// flush logs a last line that has no newline.
func (w *stderrWriter) flush() {
	if len(w.line.kept) > 0 {
		w.endLine()
	}
}

// ending is the last of stderr, in whole lines unless the last is too long.
func (w *stderrWriter) ending() string {
	if w.written == int64(len(w.tail)) {
		return strings.TrimSpace(string(w.tail))
	}
	rest := w.tail
	if at := bytes.IndexByte(bytes.TrimRight(rest, "\r\n"), '\n'); at >= 0 {
		rest = rest[at+1:]
	}
	return cutMark(w.written-int64(len(rest))) + " " + strings.TrimSpace(string(rest))
}
