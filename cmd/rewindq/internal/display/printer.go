// Package display writes lines, tables, JSON and progress for terminals and pipes.
package display

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// ErrClosed means that whoever read the output has stopped, as head does.
var ErrClosed = errors.New("the output was closed")

// A Screen describes where output goes. The zero Screen is a pipe or a file.
type Screen struct {
	Terminal bool
	Colour   bool
	Width    int // 0 if there is no limit
}

// ScreenOf describes what file leads to.
func ScreenOf(file *os.File) Screen {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) {
		return Screen{}
	}
	width, _, _ := term.GetSize(fd) // Without one, tables are not narrowed.
	return Screen{Terminal: true, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// A Printer buffers output. It is safe for concurrent use. After a failed write
// it drops everything, and [Printer.Err] says why.
type Printer struct {
	Screen
	mu  sync.Mutex
	out *bufio.Writer
	err error
}

// NewPrinter returns a printer that writes to w.
func NewPrinter(w io.Writer, screen Screen) *Printer {
	return &Printer{Screen: screen, out: bufio.NewWriterSize(w, 64<<10)}
}

// Line prints spans side by side.
func (p *Printer) Line(spans ...Span) {
	for len(spans) > 0 && strings.TrimRight(spans[len(spans)-1].text, " ") == "" {
		spans = spans[:len(spans)-1]
	}
	var line []byte
	for i, span := range spans {
		if i == len(spans)-1 {
			span.text = strings.TrimRight(span.text, " ")
		}
		if p.Colour && span.style != Plain {
			line = fmt.Appendf(line, "\x1b[%sm%s\x1b[0m", span.style, span.text)
		} else {
			line = append(line, span.text...)
		}
	}
	p.write(append(line, '\n'))
}

// Linef prints a plain line.
func (p *Printer) Linef(format string, args ...any) { p.Line(Textf(format, args...)) }

// Block prints text of any number of lines, each after the margin.
func (p *Printer) Block(style Style, text string, margin ...Span) {
	for _, line := range Lines(text) {
		p.Line(append(slices.Clip(margin), style.Text(line))...)
	}
}

// JSON prints a value on one line. Raw JSON in it keeps its bytes, except that a
// terminal gets control characters as escapes of the same meaning.
func (p *Printer) JSON(value any) error {
	text, err := jsonvalue.Encode(value)
	if err != nil {
		return err
	}
	if p.Terminal {
		p.Line(Text(string(text)))
	} else {
		p.write(append(text, '\n'))
	}
	return nil
}

func (p *Printer) write(text []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, p.err = p.out.Write(text)
}

// Flush writes out what is buffered.
func (p *Printer) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = p.out.Flush()
}

// Err returns the error of the write that failed, if one has.
func (p *Printer) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(p.err, syscall.EPIPE) {
		return ErrClosed
	}
	return p.err
}
