package payloads

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rewindq/rewindq/queue"
)

const (
	// windowBytes leaves the largest payload room for its indentation.
	windowBytes = 32 * queue.MaxValueBytes
	readBytes   = 64 << 10
)

// A window holds the text that a decoder has read ahead, to know which line it
// is on and to stop it from reading an endless value into memory.
type window struct {
	source   io.Reader
	err      error
	unread   []byte
	offset   int64 // of unread in the text
	line     int   // of unread's first byte
	sameLine bool  // a value has ended on that line
}

func (w *window) Read(p []byte) (n int, err error) {
	if w.err == nil && len(w.unread) > windowBytes {
		w.err = w.overflow()
	}
	// After each read the decoder looks through pending white space again, so reads grow with it.
	least := len(w.unread)/4 + 1
	p = p[:min(len(p), max(readBytes, least))]
	for w.err == nil && n < min(least, len(p)) {
		var more int
		more, w.err = w.source.Read(p[n:])
		n += more
	}
	w.unread = append(w.unread, p[:n]...)
	if w.err == errLoss { //nolint:errorlint // Once it is wrapped, it has its line.
		w.err = atLine(w.lineAhead(int64(len(w.unread))), w.err)
	}
	if n > 0 {
		return n, nil
	}
	return 0, w.err
}

func (w *window) overflow() error {
	line := w.line
	w.skipSpace()
	if len(w.unread) == 0 {
		return atLine(line, fmt.Errorf("white space goes on for over %d MiB", windowBytes>>20))
	}
	return atLine(w.line, fmt.Errorf("the value goes on for over %d MiB; the limit of a payload is %d KiB",
		windowBytes>>20, queue.MaxValueBytes>>10))
}

// failure is the error, if any, that ended the text early.
func (w *window) failure() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}

func (w *window) lineAhead(n int64) int { return w.line + bytes.Count(w.unread[:n], []byte("\n")) }

func (w *window) skipTo(offset int64) {
	n := offset - w.offset
	w.sameLine = w.sameLine && !bytes.ContainsAny(w.unread[:n], "\r\n")
	w.line = w.lineAhead(n)
	w.unread, w.offset = w.unread[n:], offset
}

func (w *window) skipSpace() {
	w.skipTo(w.offset + int64(len(w.unread)-len(bytes.TrimLeft(w.unread, " \t\r\n"))))
}

// consume moves past a value or a bracket that ends at offset.
func (w *window) consume(offset int64) {
	w.skipTo(offset)
	w.sameLine = true
}
