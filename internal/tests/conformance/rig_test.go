package conformance_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
)

// hangAfter only turns a hang into a failure. No test depends on being quick.
const hangAfter = 3 * time.Minute

var epoch = time.Date(2030, time.March, 4, 5, 6, 7, 0, time.UTC)

type commitFunc = func(commit func() error) error

// A rig is a queue in a real file, on a fake clock and without jitter.
type rig struct {
	*queue.Queue
	t       *testing.T
	ctx     context.Context
	clock   *clockwork.FakeClock
	commits atomic.Int64
	fault   atomic.Pointer[commitFunc]

	mode          mode
	options       []queue.OpenOption
	path, address string
	stopHost      func() error
}

func newRig(t *testing.T, m mode, options []queue.OpenOption) *rig {
	q := &rig{t: t, clock: clockwork.NewFakeClockAt(epoch), mode: m, options: options, path: filepath.Join(t.TempDir(), "q.db")}
	var cancel func()
	q.ctx, cancel = context.WithTimeout(context.Background(), hangAfter)
	t.Cleanup(cancel)
	q.host()
	q.connect()
	t.Cleanup(func() {
		if err := errors.Join(q.Verify(context.Background()), q.Close(), q.stopHost()); err != nil {
			t.Errorf("the queue is unsound after the test: %v", err)
		}
	})
	return q
}

func (q *rig) configure(c *backend.Config) {
	c.Clock, c.Jitter, c.Logger = q.clock, func() float64 { return 0 }, slog.New(slog.DiscardHandler)
	c.Intercept = intercept.Commits(func(commit func() error) error {
		q.commits.Add(1)
		if fault := q.fault.Swap(nil); fault != nil {
			return (*fault)(commit)
		}
		return commit()
	})
	for _, option := range q.options {
		option(c)
	}
}

func checkpointEvery(events int64) queue.OpenOption {
	return func(c *backend.Config) { c.CheckpointEvery = events }
}

func jitter(fraction func() float64) queue.OpenOption {
	return func(c *backend.Config) { c.Jitter = fraction }
}

func (q *rig) host() {
	var err error
	q.address, q.stopHost, err = q.mode.host(q.path, q.configure)
	q.ok(err)
}

func (q *rig) connect() {
	q.t.Helper()
	opened, err := queue.Open(q.address, q.configure)
	q.ok(err)
	q.Queue = opened
}

// restart closes all that has the file open, and opens it again.
func (q *rig) restart() {
	q.t.Helper()
	q.ok(errors.Join(q.Close(), q.stopHost()))
	q.host()
	q.connect()
}

// wrapNextCommit puts a fault around one commit.
func (q *rig) wrapNextCommit(fault commitFunc) { q.fault.Store(&fault) }

func (q *rig) now() time.Time { return q.clock.Now() }
