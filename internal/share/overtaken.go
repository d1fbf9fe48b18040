package share

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// Where owners come and go, a long read would start over for ever: the file changes under
// it, or the owner that it has asked exits. So its link becomes the owner until that read ends.

const (
	// borrowAfter is the number of routes that a read loses before its link may become the owner.
	borrowAfter = 3
	// staleCheckEvery bounds the work that a read does on a file which has changed.
	staleCheckEvery = 50 * time.Millisecond
)

var (
	errOvertaken = errors.New("a writer changed the file while it was being read")
	errNotToOwn  = errors.New("a reader must not own this queue")
)

// do returns errOvertaken if the answer does not count.
func (r *route) do(ctx context.Context, call backend.Call) error {
	if r.stale == nil {
		return r.Do(ctx, call)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch := time.AfterFunc(staleCheckEvery, func() {
		for ctx.Err() == nil && !r.stale() {
			select {
			case <-time.After(staleCheckEvery):
			case <-ctx.Done():
			}
		}
		cancel(errOvertaken)
	})
	defer watch.Stop()
	err := r.Do(ctx, call)
	if r.stale() || errors.Is(context.Cause(ctx), errOvertaken) {
		return errOvertaken
	}
	return err
}

// routeLosses counts the routes that one call has lost.
type routeLosses struct {
	link      *link
	count     int
	borrowing bool
}

func (c *routeLosses) add(call backend.Call) {
	l := c.link
	c.count++
	if !l.config.ReadOnly || l.config.URL != nil {
		return
	}
	// Its caller asks again. To go on waiting would be to lose more routes, and then to wait as the owner.
	if waiter, ok := call.(backend.Waiter); ok {
		*waiter.MaxWait() = 0
	}
	if c.count == borrowAfter {
		l.attaching.Lock()
		defer l.attaching.Unlock()
		l.borrowers++
		c.borrowing = true
	}
}

// end gives up the file, if the link owns it for this call alone.
func (c *routeLosses) end() {
	if !c.borrowing {
		return
	}
	l := c.link
	l.attaching.Lock()
	defer l.attaching.Unlock()
	l.borrowers--
	if r := l.current.Load(); l.borrowers == 0 && r != nil && r.borrowed {
		l.drop(r)
	}
}

// borrow makes a read-only link the owner or, if it cannot be, reads the file.
func (l *link) borrow() (*route, error) {
	o, err := l.startBorrowedOwner()
	switch {
	case err == nil:
		return &route{Backend: o, borrowed: true}, nil
	case errors.Is(err, errs.ErrLocked):
		return nil, err
	}
	return l.readFile()
}

func (l *link) startBorrowedOwner() (*owner, error) {
	config := *l.config
	config.ReadOnly, config.Repair = false, false
	if config.Alone || !EverOwned(config.Path) || !mayWrite(config.Path) {
		return nil, errNotToOwn
	}
	lock, id, err := l.lock()
	if err != nil {
		return nil, err
	}
	if err := checkOrdinary(config.Path); err != nil {
		lock.Release()
		return nil, err
	}
	return startOwner(&config, lock, id, func(listening bool) (Keeper, error) {
		if !listening { // Writers could not reach it.
			return nil, errNotToOwn
		}
		return engine.Open(&config)
	})
}

func mayWrite(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	return err == nil && file.Close() == nil
}

// checkOrdinary refuses a file that an owner would convert, and one that belongs to a cluster.
func checkOrdinary(path string) error {
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return err
	}
	membership, err := file.Membership()
	if file.Format() != store.Format || membership.Cluster != "" {
		err = errNotToOwn
	}
	return errors.Join(err, file.Close())
}
