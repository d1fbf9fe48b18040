package engine_test

import (
	"os"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestAnIdleWorkerHearsThatACompactFoundItsFileReplaced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved there")
	}
	withRig(t, func(t *testing.T, q *rig) {
		heard := make(chan error, 1)
		go func() {
			_, err := q.newClient("idle").try(backend.Exchange{Free: 1, Waits: backend.Waits{Wait: backend.Forever}})
			heard <- err
		}()
		synctest.Wait()
		path := q.config.Path
		q.ok(os.Rename(path, path+".away"))
		q.ok(os.WriteFile(path, []byte("another file"), 0o600))
		fails(t, q.Compact(t.Context()), queue.ErrMoved)
		synctest.Wait()
		select {
		case err := <-heard:
			fails(t, err, queue.ErrMoved)
		default:
			t.Error("the worker still waits for jobs")
		}
		q.ok(q.Close())
		q.ok(os.Rename(path+".away", path))
		q.open()
	})
}

func TestACompactThatFailsAfterItsRenameHasNotLostTheFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved there")
	}
	var holder *store.File // It keeps the engine from opening the copy.
	holdCopy := func(c *backend.Config) {
		c.Intercept = func(step store.Step, do func() error) error {
			if step == store.EndTail && holder == nil {
				holder, _ = store.Open(c.Path + engine.RewriteSuffix)
			}
			return do()
		}
	}
	withRig(t, func(t *testing.T, q *rig) {
		for range 20 { // These start the tail.
			q.ok(expect.ErrorOf(q.Enqueue(t.Context(), "task", nil)))
		}
		fails(t, q.Compact(t.Context()), queue.ErrUnavailable)
		synctest.Wait()
		expect.Equal(t, "the file counts as moved", q.engine.Moved(), false)
		q.ok(holder.Close())
		job, err := q.Enqueue(t.Context(), "task", nil)
		q.ok(err)
		expect.Equal(t, "the next id", job.ID, 21)
	}, holdCopy)
}
