package shell

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/limits"
)

// keptStdoutBytes leaves room for JSON that fits a result once its indentation is gone.
const keptStdoutBytes = 4 * limits.MaxValueBytes

// A resultWriter makes a job's result of a command's stdout.
type resultWriter struct{ prefix }

func (w *resultWriter) Write(p []byte) (int, error) {
	w.add(p, keptStdoutBytes)
	return len(p), nil
}

// store gives setResult the whole output, as JSON if it is that and else as a string, or fails.
func (w *resultWriter) store(setResult func(any) error) error {
	text := trimLineEnd(w.kept)
	switch {
	case w.cut > 0:
		return fmt.Errorf("stdout is the result, and has %d bytes; the limit is %d KiB. Send it to a file or to stderr",
			int64(len(w.kept))+w.cut, limits.MaxValueBytes>>10)
	case len(text) == 0:
		return nil
	case !utf8.Valid(text):
		return errors.New("stdout is the result, and is not valid UTF-8. Send it to a file or to stderr, or encode it with base64")
	}
	var result any = json.RawMessage(text)
	if !json.Valid(text) {
		result = string(text)
	}
	if err := setResult(result); err != nil {
		// Not wrapped: to the caller of a rerun, ErrInvalid would mean that its request was wrong.
		return errors.New("stdout cannot be stored: " + err.Error())
	}
	return nil
}

func trimLineEnd(text []byte) []byte {
	if line, ended := bytes.CutSuffix(text, []byte("\n")); ended {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return text
}
