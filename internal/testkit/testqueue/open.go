// Package testqueue gives the project's tests a queue in a real file, which is verified when the test ends.
package testqueue

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
)

// Path names a file in a new folder.
func Path(t testing.TB) string { return filepath.Join(t.TempDir(), "q.db") }

// Open opens a path or a URL as an application would, but logs nothing. When the
// test ends, the queue is verified and closed, unless the test has closed it.
func Open(t testing.TB, address string, options ...queue.OpenOption) *queue.Queue {
	t.Helper()
	q, err := queue.Open(address, append([]queue.OpenOption{queue.WithLogger(nil)}, options...)...)
	expect.OK(t, err)
	t.Cleanup(func() {
		if err := VerifyAndClose(q); err != nil && !errors.Is(err, queue.ErrClosed) {
			t.Errorf("%s is unsound after the test: %v", address, err)
		}
	})
	return q
}

// VerifyAndClose closes the queue even if it is damaged.
func VerifyAndClose(q *queue.Queue) error {
	return errors.Join(q.Verify(context.Background()), q.Close())
}

// Backend is what answers a queue's calls.
func Backend(q *queue.Queue) backend.Backend { return backend.HandleOf(q).Backend }

// Intercepted returns the same queue, with each call passed through do.
func Intercepted(q *queue.Queue, do func(call backend.Call, proceed func() error) error) *queue.Queue {
	return backend.New[queue.Queue](intercepted{Backend(q), do}, backend.HandleOf(q).Config)
}

type intercepted struct {
	backend.Backend
	do func(call backend.Call, proceed func() error) error
}

func (b intercepted) Do(ctx context.Context, call backend.Call) error {
	return b.do(call, func() error { return b.Backend.Do(ctx, call) })
}

// RealClock opens a queue on the system's time.
func RealClock(c *backend.Config) { c.Clock = clockwork.NewRealClock() }

// StoppedAt opens a queue on a clock that stands still.
func StoppedAt(now time.Time) queue.OpenOption {
	return func(c *backend.Config) { c.Clock = clockwork.NewFakeClockAt(now) }
}

// Alone opens a queue that serves no socket, as testing/synctest needs.
func Alone(c *backend.Config) { c.Alone = true }

// Lease sets how long a remote worker may stay silent.
func Lease(d time.Duration) queue.OpenOption { return func(c *backend.Config) { c.Lease = d } }

// CheckpointEvery sets the number of events between checkpoints.
func CheckpointEvery(events int64) queue.OpenOption {
	return func(c *backend.Config) { c.CheckpointEvery = events }
}

// AroundCommits wraps each commit that a caller's answer waits for.
func AroundCommits(wrap Fault) queue.OpenOption {
	return func(c *backend.Config) { c.Intercept = intercept.Commits(wrap) }
}

// A Fault runs in place of a commit, which it may make or not.
type Fault = func(commit func() error) error

// ForExample opens an empty queue for an Example, which has no test to clean up after it.
func ForExample() (_ *queue.Queue, cleanup func()) {
	dir := expect.Must(os.MkdirTemp("", "rewindq"))
	q := expect.Must(queue.Open(filepath.Join(dir, "rewindq.db")))
	return q, func() {
		q.Close()
		os.RemoveAll(dir)
	}
}
