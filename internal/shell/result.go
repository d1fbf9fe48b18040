package shell

import (
	"bytes"
	"encoding/json"

	"github.com/rewindq/rewindq/projection"
)

// keptStdoutBytes leaves room for JSON that fits a result once its indentation is gone.
const keptStdoutBytes = 4 * projection.MaxValueBytes

// A resultWriter makes a job's result of a command's stdout.
type resultWriter struct{ head }

func (w *resultWriter) Write(p []byte) (int, error) {
	w.add(p, keptStdoutBytes)
	return len(p), nil
}

// store gives setResult the most faithful form of the output that it accepts.
func (w *resultWriter) store(setResult func(any) error) error {
	if w.cut == 0 {
		w.kept = trimLineEnd(w.kept)
		if len(w.kept) == 0 || json.Valid(w.kept) && setResult(json.RawMessage(w.kept)) == nil {
			return nil
		}
	}
	// Escapes make a text longer, by a factor that depends on its bytes.
	for size := projection.MaxValueBytes; ; size -= size / 8 {
		w.shorten(size)
		if err := setResult(w.text()); err == nil || len(w.kept) == 0 {
			return err
		}
	}
}

func trimLineEnd(text []byte) []byte {
	if line, ended := bytes.CutSuffix(text, []byte("\n")); ended {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return text
}
