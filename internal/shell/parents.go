package shell

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/worker"
)

type parentLine struct {
	ID     int64           `json:"id"`
	Task   string          `json:"task"`
	Result json.RawMessage `json:"result"`
}

// parentsFile writes a job's parents to a private file, which the caller discards.
// Their results can be far larger than an environment may be.
func parentsFile(ctx context.Context, job *worker.Job[json.RawMessage]) (*files.Draft, error) {
	draft, err := files.NewDraft(filepath.Join(os.TempDir(), "never-published"))
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(draft.Path, os.O_WRONLY, 0)
	if err == nil {
		err = errors.Join(writeParents(ctx, file, job), file.Close())
	}
	if err != nil {
		draft.Discard()
		return nil, err
	}
	return draft, nil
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
