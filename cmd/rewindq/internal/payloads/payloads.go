// Package payloads reads a file of job payloads, or of their schema.
package payloads

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/queue"
)

// A File is the payloads that a file holds.
type File struct {
	Payloads []json.RawMessage
	Lines    []int // on which each starts
	OneArray bool  // they are the elements of the file's only value
}

// Read returns the JSON values of a file that starts each on a new line, or the
// elements of a file that is one array. It stops at the first that is malformed,
// that check refuses or that takes the batch past its limits, and names its line.
func Read(file io.Reader, check func(json.RawMessage) error) (File, error) {
	r := newReader(file, check)
	if err := r.readFile(); err != nil {
		return File{}, err
	}
	return r.File, nil
}

type reader struct {
	File
	text    *window
	decoder *json.Decoder
	check   func(json.RawMessage) error
	size    int
}

func newReader(file io.Reader, check func(json.RawMessage) error) *reader {
	text := &window{source: asUTF8(file), line: 1}
	return &reader{text: text, decoder: json.NewDecoder(text), check: check}
}

func (r *reader) readFile() error {
	if r.more() && r.text.unread[0] == '[' {
		if err := r.readFirstArray(); err != nil {
			return err
		}
	}
	for r.more() {
		if r.text.sameLine {
			// Or else 2027-01-02 would pass for five numbers.
			next := cmp.Or(r.text.advice(0), "; put one value on each line")
			return atLine(r.text.line, errors.New("there is more after its JSON value"+next))
		}
		if err := r.readValue(); err != nil {
			return err
		}
	}
	return r.text.failure()
}

// readFirstArray takes an array an element at a time, since it may be the whole
// file and far larger than a payload. If more follows, it was one payload after all.
func (r *reader) readFirstArray() error {
	line := r.text.line
	if err := r.readElements(); err != nil {
		if errors.Is(err, errMalformed) && r.text.line != line {
			return fmt.Errorf("%w (in the array that starts on line %d)", err, line)
		}
		return err
	}
	r.OneArray = !r.more()
	if r.OneArray {
		return nil
	}
	array := []byte{'['}
	for i, element := range r.Payloads {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element...)
	}
	r.File = File{}
	r.size = 0
	return atLine(line, r.add(line, append(array, ']')))
}

func (r *reader) readElements() error {
	if err := r.readBracket(); err != nil {
		return err
	}
	for r.more() && r.decoder.More() {
		if err := r.readValue(); err != nil {
			return err
		}
	}
	return r.readBracket()
}

func (r *reader) readBracket() error {
	if _, err := r.decoder.Token(); err != nil {
		return r.malformed(err)
	}
	r.text.consume(r.decoder.InputOffset())
	return nil
}

func (r *reader) readValue() error {
	var value json.RawMessage
	if err := r.decoder.Decode(&value); err != nil {
		return r.malformed(err)
	}
	r.text.skipTo(r.decoder.InputOffset() - int64(len(value)))
	line := r.text.line
	r.text.consume(r.decoder.InputOffset())
	if !utf8.Valid(value) {
		return atLine(line, errors.New("the value is not valid UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8"))
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, value); err != nil {
		return atLine(line, err)
	}
	return atLine(line, r.add(line, bytes.Clone(compact.Bytes())))
}

// more moves to the next character that is not white space, if there is one.
func (r *reader) more() bool {
	r.decoder.More() // It reads that far.
	r.text.skipSpace()
	return len(r.text.unread) > 0
}

func (r *reader) add(line int, payload json.RawMessage) error {
	r.size += len(payload)
	switch {
	case len(r.Payloads) == queue.MaxBatchJobs:
		return fmt.Errorf("one file holds at most %d jobs; split it", queue.MaxBatchJobs)
	case r.size > queue.MaxBatchBytes:
		return fmt.Errorf("one file holds at most %d MiB of payloads; split it", queue.MaxBatchBytes>>20)
	}
	r.Payloads, r.Lines = append(r.Payloads, payload), append(r.Lines, line)
	return r.check(payload)
}

var errMalformed = errors.New("not valid JSON")

// malformed names the line where the bad value starts. A value that is cut short
// shows its fault only on a later line, which is named second.
func (r *reader) malformed(err error) error {
	if failure := r.text.failure(); failure != nil {
		return failure
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file ends in the middle of a value")
	}
	if bytes.HasPrefix(r.text.unread, []byte(",")) {
		r.text.skipTo(r.text.offset + 1)
		r.text.skipSpace()
	}
	if jsonvalue.IsTooDeep(err) {
		return atLine(r.text.line, fmt.Errorf("the value is %w", jsonvalue.ErrTooDeep))
	}
	// The decoder's own offsets leave out what it read as tokens.
	again := json.NewDecoder(bytes.NewReader(r.text.unread)).Decode(new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](again); ok {
		if line := r.text.lineAhead(syntax.Offset - 1); line != r.text.line {
			err = fmt.Errorf("%w on line %d", err, line)
		}
		err = fmt.Errorf("%w%s", err, r.text.advice(syntax.Offset-1))
	}
	return atLine(r.text.line, fmt.Errorf("%w: %w", errMalformed, err))
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}
