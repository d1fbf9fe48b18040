package engine_test

import (
	"os"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/rewindq/rewindq/internal/backend"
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
