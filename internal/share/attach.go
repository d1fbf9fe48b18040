package share

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/wire"
)

// attachTimeout outlasts a change of owner, and an owner's repair of its socket.
const attachTimeout = 5 * time.Second

// errUnreachable means that the queue has an owner which cannot be reached just now.
var errUnreachable = errors.New("another process has the queue open")

// attach finds a route and makes it the current one. Its time limit counts from asked.
func (l *link) attach(ctx context.Context, asked time.Time) (*route, error) {
	timeout := attachTimeout
	if l.config.URL != nil && l.queueID.Load() != nil {
		timeout = wire.SilenceLimit // A server that has answered before may be restarting.
	}
	for pause, tries := time.Millisecond, 1; ; pause, tries = min(2*pause, 20*time.Millisecond), tries+1 {
		r, err := l.tryAttach(ctx)
		if !errors.Is(err, errUnreachable) {
			return r, err
		}
		if time.Since(asked) > timeout && tries > max(8, len(l.servers)) { // A few tries, even after this process was stopped.
			if l.config.URL != nil {
				return nil, fmt.Errorf("%w: %w", errs.ErrUnavailable, err)
			}
			return nil, fmt.Errorf("%w: %w. All processes need write access to that socket, and containers must share the whole folder %s, not just the file",
				errs.ErrUnavailable, err, filepath.Dir(l.config.Path))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (l *link) tryAttach(ctx context.Context) (r *route, err error) {
	l.attaching.Lock()
	defer l.attaching.Unlock()
	select {
	case <-l.closed:
		return nil, errs.ErrClosed
	default:
	}
	switch {
	case l.find != nil:
		r, err = l.relay(ctx)
	case l.config.URL != nil:
		r, err = l.connectToServer(ctx)
	case l.borrowers > 0:
		r, err = l.borrow()
	case l.config.ReadOnly:
		r, err = l.readFile()
	default:
		r, err = l.becomeOwner()
	}
	if errors.Is(err, errs.ErrLocked) {
		r, err = l.connectToOwner(ctx)
	}
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errUnreachable) {
		err = errs.ErrMoved
	}
	l.current.Store(r)
	if r != nil && r.ended != nil {
		go func() {
			r.ended()
			l.drop(r)
		}()
	}
	return r, err
}

// readFile reads the file itself, which it can do only while the queue has no owner.
func (l *link) readFile() (*route, error) {
	e, err := engine.Open(l.config)
	if err != nil {
		return nil, err
	}
	if err := l.recognize(e.ID()); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return &route{Backend: e, stale: e.Stale}, nil
}

// becomeOwner returns [errs.ErrLocked] if there is one.
func (l *link) becomeOwner() (*route, error) {
	lock, id, err := l.lock()
	if err != nil {
		return nil, err
	}
	o, err := startOwner(l.config, lock, id, func(bool) (Keeper, error) { return engine.Open(l.config) })
	if err != nil {
		return nil, err
	}
	return &route{Backend: o}, nil
}

// lock takes the owner's lock, and returns it with the queue's id.
func (l *link) lock() (*files.Lock, string, error) {
	path := l.config.Path
	// The lock comes first where it exists: of all who try at once, only its winner
	// then touches the file. But it must not be made beside a file that is no queue.
	lock, lockErr := files.TryLock(lockPath(path))
	id, err := store.Check(path)
	if err == nil {
		err = l.recognize(id)
	}
	if err == nil && errors.Is(lockErr, fs.ErrNotExist) {
		lock, lockErr = files.CreateLock(lockPath(path), path)
	}
	switch {
	case err != nil && lock != nil:
		lock.Release()
		return nil, "", err
	case err != nil:
		return nil, "", err
	case errors.Is(lockErr, files.ErrHeld): // An owner is starting or stopping.
		return nil, "", fmt.Errorf("%w: it holds %s and is not serving", errUnreachable, lockPath(path))
	case lockErr != nil:
		return nil, "", fmt.Errorf("take the queue's lock: %w", lockErr)
	}
	return lock, id, nil
}

// recognize refuses a queue other than the one that the link first reached.
func (l *link) recognize(id string) error {
	l.queueID.CompareAndSwap(nil, &id)
	if *l.queueID.Load() != id {
		return errs.ErrMoved
	}
	return nil
}

// takesOver reports whether the link can become the owner.
func (l *link) takesOver() bool { return l.find == nil && l.config.URL == nil && !l.config.ReadOnly }

// reattach finds a new route without waiting for a call. So some open process always
// owns the queue, fires its schedules and serves its socket.
func (l *link) reattach() {
	for {
		_, err := l.route(context.Background())
		if err == nil || errors.Is(err, errs.ErrMoved) {
			return
		}
		select {
		case <-time.After(time.Second):
		case <-l.closed:
			return
		}
	}
}
