package worker_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestDrainRunsTheJobsThatWereRunningInABackup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, task := t.TempDir(), queue.NewTask[int]("task")
		drain := func(file string, handle func(*queue.Queue) error) queue.Job {
			q, err := queue.Open(filepath.Join(dir, file), func(c *backend.Config) { c.Alone = true })
			if err != nil {
				t.Fatal(err)
			}
			_, enqueueErr := task.Enqueue(t.Context(), q, 0, queue.Idempotent("once"))
			w := worker.New(q)
			worker.Handle(w, task, func(context.Context, *worker.Job[int]) error { return handle(q) })
			drainErr := w.Drain(t.Context())
			job, getErr := q.Get(t.Context(), 1)
			if err := errors.Join(enqueueErr, drainErr, getErr, q.Verify(t.Context()), q.Close()); err != nil {
				t.Fatal(err)
			}
			return job
		}
		drain("queue.db", func(q *queue.Queue) error { return q.Backup(t.Context(), filepath.Join(dir, "backup.db")) })

		began := time.Now()
		job := drain("backup.db", func(*queue.Queue) error { return nil })
		if took := time.Since(began); job.State != queue.Succeeded || job.Attempts != 2 || took < 30*time.Second {
			t.Errorf("after %s the job is %s with %d attempts; want a success at attempt 2, after a lease", took, job.State, job.Attempts)
		}
	})
}
