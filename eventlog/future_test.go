package eventlog_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestAnUnknownKindRefusesTheOpen(t *testing.T) {
	for name, seq := range map[string]int64{"behind the checkpoint": 1, "after the checkpoint": 2} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "q.db")
			q, err := queue.Open(path)
			expect.OK(t, err)
			_, err = q.Enqueue(t.Context(), "task", nil)
			expect.OK(t, errors.Join(err, q.Close()))

			eventlog.WithExtraKind("teleported", func() {
				file, err := store.Open(path)
				expect.OK(t, err)
				var batch store.Batch
				batch.Append(len(eventlog.Kinds()), func(dst []byte) ([]byte, error) {
					return eventlog.Encode(dst, &eventlog.Event{Seq: seq, Time: time.Now(), Kind: "teleported"})
				})
				expect.OK(t, errors.Join(file.Commit(&batch), file.Close()))
			})
			q, err = queue.Open(path)
			if err == nil {
				defer q.Close()
			}
			if !errors.Is(err, queue.ErrFormatTooNew) {
				t.Errorf("got %v, want %v", err, queue.ErrFormatTooNew)
			}
		})
	}
}
