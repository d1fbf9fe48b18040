package share

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

// A Keeper has the queue's file open, and answers its owner's calls.
type Keeper interface {
	backend.Backend
	// ID is the queue's UUID.
	ID() string
	// Moved reports whether the file was deleted or replaced.
	Moved() bool
}

// Host becomes the owner of the file at path, which it creates if needed, and serves
// the keeper that start returns. It sets config.Path, and never becomes a guest.
func Host(path string, config *backend.Config, start func() (Keeper, error)) (_ backend.Backend, err error) {
	if isURL(path) {
		return nil, errors.New("a server of a cluster needs a file of its own, not a URL")
	}
	config.Path, err = locate(path, !config.MustExist)
	if err != nil {
		return nil, err
	}
	l := newLink(config)
	lock, _, err := l.lock()
	taken := func() bool { return errors.Is(err, errs.ErrLocked) || errors.Is(err, errUnreachable) }
	for asked := time.Now(); taken() && time.Since(asked) < time.Second; { // A short command may be passing through.
		time.Sleep(20 * time.Millisecond)
		lock, _, err = l.lock()
	}
	if taken() {
		return nil, fmt.Errorf("%w; stop it first, since each server of a cluster needs a file of its own", errs.ErrLocked)
	}
	if err != nil {
		return nil, err
	}
	keeper, err := start()
	if err != nil {
		lock.Release()
		return nil, err
	}
	return startOwner(config, lock, keeper.ID(), func(bool) (Keeper, error) { return keeper, nil })
}

// Relay returns a backend that sends each call to the one that find returns. When that
// has closed or gone, it finds another, and sends the call again under its request id.
func Relay(config *backend.Config, find func(context.Context) (backend.Backend, error)) backend.Backend {
	l := newLink(config)
	l.find = find
	return l
}

func (l *link) relay(ctx context.Context) (*route, error) {
	b, err := l.find(ctx)
	if err != nil {
		return nil, err
	}
	return &route{Backend: b, remote: true}, nil
}
