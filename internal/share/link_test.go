package share

import (
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/internal/wire"
)

// A slowOwner holds its first commit back until it is released.
type slowOwner struct {
	backend.Backend
	path       string
	committing chan struct{}
	release    func()
}

func openAt(t *testing.T, path string, configure func(*backend.Config)) backend.Backend {
	t.Helper()
	config := backend.DefaultConfig()
	config.Logger = slog.New(slog.DiscardHandler)
	configure(&config)
	b, err := Open(path, &config)
	expect.OK(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func newSlowOwner(t *testing.T) *slowOwner {
	t.Helper()
	released := make(chan struct{})
	o := &slowOwner{
		path: filepath.Join(t.TempDir(), "q.db"), committing: make(chan struct{}),
		release: sync.OnceFunc(func() { close(released) }),
	}
	hold := sync.OnceFunc(func() { close(o.committing); <-released })
	o.Backend = openAt(t, o.path, func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error { hold(); return commit() })
	})
	t.Cleanup(o.release)
	return o
}

func enqueueLater(t *testing.T, b backend.Backend) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		outcome <- b.Do(t.Context(), &backend.Enqueue{Jobs: []rules.NewJob{{Spec: eventlog.Spec{Task: "greet"}}}})
	}()
	return outcome
}

func expectJobs(t *testing.T, b backend.Backend, want int64) {
	t.Helper()
	var stats backend.Stats
	if err := b.Do(t.Context(), &stats); err != nil || stats.Reply.Total() != want {
		t.Errorf("got %d jobs and %v, want %d", stats.Reply.Total(), err, want)
	}
}

func TestAWriteIsSentAgainAfterASuspensionOnlyWhileItIsRemembered(t *testing.T) {
	for suspension, want := range map[time.Duration]error{time.Minute: nil, time.Hour: errs.ErrOutcomeUnknown} {
		owner, clock := newSlowOwner(t), clockwork.NewFakeClock()
		guest := openAt(t, owner.path, func(c *backend.Config) { c.Clock = clock })
		outcome := enqueueLater(t, guest)
		<-owner.committing
		resume := guest.(Yielder).Yield()
		owner.release()
		time.Sleep(50 * time.Millisecond) // Let the write begin to wait for a route.
		clock.Advance(suspension)
		resume()
		if err := <-outcome; !errors.Is(err, want) {
			t.Errorf("after %s: got %v, want %v", suspension, err, want)
		}
		expectJobs(t, guest, 1)
	}
}

func TestGuestsWaitForAnOwnerThatIsSlowToClose(t *testing.T) {
	owner := newSlowOwner(t)
	guest := func() backend.Backend { return openAt(t, owner.path, func(*backend.Config) {}) }
	early := enqueueLater(t, guest())
	<-owner.committing
	closed := make(chan error, 1)
	go func() { closed <- owner.Close() }()
	time.Sleep(100 * time.Millisecond) // Let it begin.

	time.AfterFunc(attachTimeout+time.Second, owner.release)
	late := guest()
	expect.OK(t, errors.Join(<-enqueueLater(t, late), <-early, <-closed))
	expectJobs(t, late, 2)
}

func TestACallForOneOwnerNeverReachesTheNext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "q.db")
	open := func() backend.Backend { return openAt(t, path, func(*backend.Config) {}) }
	first, guest := open(), open()
	oldRoute := guest.(*link).current.Load()
	time.Sleep(20 * time.Millisecond) // A file's time is as coarse as the kernel's tick.
	expect.OK(t, first.Close())
	open()
	if err := <-enqueueLater(t, oldRoute); !errors.Is(err, wire.ErrGone) && !errors.Is(err, errs.ErrClosed) {
		t.Errorf("got %v, want the route to have ended", err)
	}
	expectJobs(t, guest, 0)
}
