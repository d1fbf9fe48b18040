package shell

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/rewindq/rewindq/worker"
)

type parentLine struct {
	ID     int64           `json:"id"`
	Task   string          `json:"task"`
	Result json.RawMessage `json:"result"`
}

// parentsFile writes a job's parents to a private file, which the caller removes.
// Their results can be far larger than an environment may be.
func parentsFile(ctx context.Context, job *worker.Job[json.RawMessage]) (path string, err error) {
	file, err := os.CreateTemp("", "rewindq-parents-*.jsonl")
	if err != nil {
		return "", err
	}
	if err := errors.Join(writeParents(ctx, file, job), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func writeParents(ctx context.Context, file io.Writer, job *worker.Job[json.RawMessage]) error {
	lines := bufio.NewWriter(file)
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	for parent, err := range job.Parents(ctx) {
		if err == nil {
			err = encoder.Encode(parentLine{parent.ID, parent.Task, parent.Result})
		}
		if err != nil {
			return err
		}
	}
	return lines.Flush()
}
