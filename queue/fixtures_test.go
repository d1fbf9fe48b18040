package queue_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// writeQueue leaves a closed queue at path: job 1 is queued, 2 cancelled, 3 dead,
// 4 retrying, 5 dead for the second time, and the rest have succeeded.
func writeQueue(t *testing.T, path string) {
	q, task := testqueue.Open(t, path), queue.NewTask[int]("task", queue.Backoff(time.Hour, time.Hour))
	for range 2 {
		_, err := task.Enqueue(t.Context(), q, 0, queue.Delay(time.Hour))
		expect.OK(t, err)
	}
	_, err := task.EnqueueMany(t.Context(), q, make([]int, 300))
	expect.OK(t, err)
	w, boom := worker.New(q, worker.Concurrency(100)), errors.New("boom")
	worker.Handle(w, task, func(_ context.Context, job *worker.Job[int]) error {
		return map[int64]error{3: worker.Permanent(boom), 4: boom, 5: worker.Permanent(boom)}[job.ID]
	})
	ctx := t.Context()
	expect.OK(t, errors.Join(q.Cancel(ctx, 2), w.Drain(ctx), q.Retry(ctx, 5), w.Drain(ctx), q.Close()))
}

// editBolt changes a file behind the queue's back.
func editBolt(t *testing.T, path string, edit func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	expect.OK(t, err)
	expect.OK(t, errors.Join(db.Update(edit), db.Close()))
}

// folderOf returns the content of each file beside path, by name.
func folderOf(t *testing.T, path string) map[string]string {
	entries, err := os.ReadDir(filepath.Dir(path))
	expect.OK(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name())) // A folder has none.
		files[entry.Name()] = string(content)
	}
	return files
}
