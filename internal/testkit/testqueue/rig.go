package testqueue

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// Epoch is where a rig's clock starts.
var Epoch = time.Date(2030, time.March, 4, 5, 6, 7, 0, time.UTC)

// A Rig is a new queue on a fake clock and without jitter. Its own methods end the test at an error.
type Rig struct {
	*queue.Queue
	T       *testing.T
	Ctx     context.Context // ends if the test hangs
	Clock   *clockwork.FakeClock
	Commits atomic.Int64

	Path     string
	Address  string // what Queue was opened with
	StopHost func() error

	host    Host
	options []queue.OpenOption
	fault   atomic.Pointer[Fault]
}

// A Host starts whatever must be running before a rig's queue is opened.
// It returns the address to open, and how to stop what it started.
type Host func(path string, settings queue.OpenOption) (address string, stop func() error, err error)

// NoHost lets the rig own its file.
func NoHost(path string, _ queue.OpenOption) (string, func() error, error) {
	return path, func() error { return nil }, nil
}

// New returns a rig that owns its file. The options apply after the rig's own.
func New(t *testing.T, options ...queue.OpenOption) *Rig {
	t.Helper()
	return NewHosted(t, NoHost, options...)
}

// NewHosted returns a rig that reaches its file through a host.
func NewHosted(t *testing.T, host Host, options ...queue.OpenOption) *Rig {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), expect.HangAfter)
	t.Cleanup(cancel)
	q := &Rig{T: t, Ctx: ctx, Clock: clockwork.NewFakeClockAt(Epoch), Path: Path(t), host: host, options: options}
	q.open()
	t.Cleanup(func() {
		if err := errors.Join(VerifyAndClose(q.Queue), q.StopHost()); err != nil {
			t.Errorf("the queue is unsound after the test: %v", err)
		}
	})
	return q
}

// Configure is the option that the rig opens its queue with.
func (q *Rig) Configure(c *backend.Config) {
	c.Clock = q.Clock
	c.Jitter = func() float64 { return 0 }
	queue.WithLogger(nil)(c)
	AroundCommits(q.commit)(c)
	for _, option := range q.options {
		option(c)
	}
}

func (q *Rig) commit(commit func() error) error {
	q.Commits.Add(1)
	if fault := q.fault.Swap(nil); fault != nil {
		return (*fault)(commit)
	}
	return commit()
}

// WrapNextCommit puts a fault around one commit, unless undo is called before there is one.
func (q *Rig) WrapNextCommit(fault Fault) (undo func()) {
	q.fault.Store(&fault)
	return func() { q.fault.Store(nil) }
}

func (q *Rig) open() {
	q.T.Helper()
	var err error
	q.Address, q.StopHost, err = q.host(q.Path, q.Configure)
	q.OK(err)
	q.Connect()
}

// Connect opens the rig's queue again, after the test has closed it.
func (q *Rig) Connect() {
	q.T.Helper()
	opened, err := queue.Open(q.Address, q.Configure)
	q.OK(err)
	q.Queue = opened
}

// WhileClosed runs f while nothing has the file open.
func (q *Rig) WhileClosed(f func()) {
	q.T.Helper()
	q.OK(errors.Join(q.Close(), q.StopHost()))
	defer q.open()
	f()
}

// Restart closes all that has the file open, and opens it again.
func (q *Rig) Restart() {
	q.T.Helper()
	q.WhileClosed(func() {})
}

// Now is the time on the rig's clock.
func (q *Rig) Now() time.Time { return q.Clock.Now() }

// Advance moves the clock, and returns once the queue has caught up with it.
func (q *Rig) Advance(d time.Duration) {
	q.T.Helper()
	q.Clock.Advance(d)
	q.MustEnqueueMany() // Any write waits for that, and this one stores nothing.
}

// StayDown lets time pass while nothing has the file open.
func (q *Rig) StayDown(d time.Duration) {
	q.T.Helper()
	q.WhileClosed(func() { q.Clock.Advance(d) })
	q.Advance(0)
}

// Unhurried lifts the deadline of Ctx.
func (q *Rig) Unhurried() { q.Ctx = context.WithoutCancel(q.Ctx) }

// Through returns a rig that shares q's test and clock, and asks another queue. It cannot be restarted.
func (q *Rig) Through(other *queue.Queue) *Rig {
	return &Rig{Queue: other, T: q.T, Ctx: q.Ctx, Clock: q.Clock}
}

// OK ends the test at an error.
func (q *Rig) OK(err error) {
	q.T.Helper()
	expect.OK(q.T, err)
}
