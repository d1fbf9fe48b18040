package props_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/queue"
)

type role bool

const (
	asOwner role = false
	asGuest role = true
)

// A rig is a real queue whose clock and disk the test controls.
type rig struct {
	q     *queue.Queue // the one under test
	owner *queue.Queue // the other handle, if q is a guest

	role            role
	dir             string
	clock           *clockwork.FakeClock
	checkpointEvery int64
	disk            disk
}

func newRig(role role, checkpointEvery int64) (*rig, error) {
	dir, err := testkit.MemoryDir()
	clock := clockwork.NewFakeClockAt(time.Date(2027, 1, 2, 15, 4, 5, 123456789, time.UTC))
	r := &rig{role: role, dir: dir, clock: clock, checkpointEvery: checkpointEvery}
	r.disk.path = r.path()
	return r, err
}

func (r *rig) path() string { return filepath.Join(r.dir, "rewindq.db") }

func (r *rig) openHandle() (*queue.Queue, error) { return r.openFile(r.path()) }

func (r *rig) openFile(path string, options ...queue.OpenOption) (*queue.Queue, error) {
	return queue.Open(path, append(options, func(c *backend.Config) {
		c.Clock, c.Jitter, c.Logger = r.clock, func() float64 { return 0 }, slog.New(slog.DiscardHandler)
		c.FoldEvery = 1
		c.CheckpointEvery, c.Intercept = r.checkpointEvery, r.disk.intercept
	})...)
}

func (r *rig) open() (err error) {
	if r.role == asGuest {
		r.owner, err = r.openHandle()
		if err != nil {
			return err
		}
	}
	r.q, err = r.openHandle()
	return err
}

// close closes the guest first, so that it does not take over.
func (r *rig) close() (err error) {
	for _, q := range []*queue.Queue{r.q, r.owner} {
		if q != nil {
			err = errors.Join(err, q.Close())
		}
	}
	r.q, r.owner = nil, nil
	return err
}

// An heir is who takes over from an owner that closes.
type heir string

const (
	theGuest    heir = "the queue under test"
	aNewcomer   heir = "a newcomer"
	eitherOfTwo heir = "whichever of those is first"
)

func (r *rig) replaceOwner(ctx context.Context, h heir) (err error) {
	if h == aNewcomer {
		defer r.q.Yield()() // This also ends its own turn as the owner.
	}
	old := r.owner
	r.owner = nil
	if h != theGuest {
		r.owner, err = r.openHandle()
	}
	if old != nil {
		err = errors.Join(err, old.Close())
	}
	if err == nil && h == aNewcomer {
		_, err = r.owner.Info(ctx) // A guest takes over at its next call.
	}
	return err
}
