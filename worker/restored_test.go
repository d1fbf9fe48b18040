package worker_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestJobsThatWereRunningInABackupOrACopyAreRecovered(t *testing.T) {
	for _, once := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			dir, task := t.TempDir(), queue.NewTask[int]("task")
			run := func(file string, handle func(*queue.Queue) error) queue.Job {
				q, err := queue.Open(filepath.Join(dir, file), func(c *backend.Config) { c.Alone = true })
				expect.OK(t, err)
				_, enqueueErr := task.Enqueue(t.Context(), q, 0, queue.Idempotent("once"))
				w := worker.New(q)
				worker.Handle(w, task, func(context.Context, *worker.Job[int]) error { return handle(q) })
				if once {
					_, err = w.RunOnce(t.Context())
				} else {
					err = w.Drain(t.Context())
				}
				job, getErr := q.Get(t.Context(), 1)
				expect.OK(t, errors.Join(enqueueErr, err, getErr, q.Verify(t.Context()), q.Close()))
				return job
			}
			run("queue.db", func(q *queue.Queue) error {
				content, err := os.ReadFile(filepath.Join(dir, "queue.db"))
				return errors.Join(err, os.WriteFile(filepath.Join(dir, "copy.db"), content, 0o600), q.Backup(t.Context(), filepath.Join(dir, "backup.db")))
			})
			// A copy of the file, unlike a backup, does not say that its claims were made elsewhere.
			for file, waitsForLease := range map[string]bool{"backup.db": false, "copy.db": true} {
				began := time.Now()
				job := run(file, func(*queue.Queue) error { return nil })
				took := time.Since(began)
				if job.State != queue.Succeeded || job.Attempts != 2 || (took >= 30*time.Second) != waitsForLease {
					t.Errorf("%s, once %t: after %s the job is %s with %d attempts", file, once, took, job.State, job.Attempts)
				}
			}
		})
	}
}
