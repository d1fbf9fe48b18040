package queue_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a queue that is verified when the test ends, unless the test has closed it.
func open(t *testing.T, path string, options ...queue.OpenOption) *queue.Queue {
	t.Helper()
	q, err := queue.Open(path, append(options, queue.WithLogger(nil))...)
	ok(t, err)
	t.Cleanup(func() {
		if err := errors.Join(q.Verify(context.Background()), q.Close()); err != nil && !errors.Is(err, queue.ErrClosed) {
			t.Errorf("the queue is unsound after the test: %v", err)
		}
	})
	return q
}

// writeQueue leaves a closed queue at path: job 1 is queued, 2 cancelled, 3 dead,
// 4 retrying, 5 dead for the second time, and the rest have succeeded.
func writeQueue(t *testing.T, path string) {
	q, task := open(t, path), queue.NewTask[int]("task", queue.Backoff(time.Hour, time.Hour))
	for range 2 {
		_, err := task.Enqueue(t.Context(), q, 0, queue.Delay(time.Hour))
		ok(t, err)
	}
	_, err := task.EnqueueMany(t.Context(), q, make([]int, 300))
	ok(t, err)
	w, boom := worker.New(q, worker.Concurrency(100)), errors.New("boom")
	worker.Handle(w, task, func(_ context.Context, job *worker.Job[int]) error {
		return map[int64]error{3: worker.Permanent(boom), 4: boom, 5: worker.Permanent(boom)}[job.ID]
	})
	ctx := t.Context()
	ok(t, errors.Join(q.Cancel(ctx, 2), w.Drain(ctx), q.Retry(ctx, 5), w.Drain(ctx), q.Close()))
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "q.db") }

// editBolt changes a file behind the queue's back.
func editBolt(t *testing.T, path string, edit func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	ok(t, err)
	ok(t, errors.Join(db.Update(edit), db.Close()))
}

// folderOf returns the content of each file beside path, by name.
func folderOf(t *testing.T, path string) map[string]string {
	entries, err := os.ReadDir(filepath.Dir(path))
	ok(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name())) // A folder has none.
		files[entry.Name()] = string(content)
	}
	return files
}
