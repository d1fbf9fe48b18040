package share

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/wire"
)

// checkEvery is how often an owner looks whether its files are still there.
const checkEvery = 500 * time.Millisecond

// The lock is a file of its own, never deleted, because compacting replaces the queue's.
func lockPath(queuePath string) string   { return queuePath + ".lock" }
func socketPath(queuePath string) string { return queuePath + ".sock" }

// IsSideFile reports whether an owner of the queue may replace or delete the file at path.
func IsSideFile(queuePath, path string) bool {
	path, err := files.Resolve(path)
	return err == nil && slices.Contains([]string{lockPath(queuePath), socketPath(queuePath), queuePath + engine.RewriteSuffix, queuePath + wal.Suffix}, path)
}

// EverOwned reports whether the queue at path has been opened for writing under that name.
func EverOwned(path string) bool {
	_, err := os.Lstat(lockPath(path))
	return err == nil
}

// The owner runs the engine, and serves it to guests.
type owner struct {
	config *backend.Config
	keeper Keeper // set, or nil for good, once ready is closed
	ready  chan struct{}
	server *http.Server
	moved  atomic.Bool

	mu         sync.Mutex
	lock       *files.Lock // nil once closed
	socket     *socket     // nil if there is none
	checkTimer *time.Timer
}

// startOwner takes over the lock, and frees it if it fails.
func startOwner(config *backend.Config, lock *files.Lock, queueID string, open func(listening bool) (Keeper, error)) (*owner, error) {
	o := &owner{config: config, lock: lock, ready: make(chan struct{})}
	o.server = &http.Server{
		Handler:  &wire.Server{Do: o.serve, QueueID: queueID, Budgets: config.Budgets},
		ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelError),
	}
	if !config.Alone {
		// Listen first: loading a large backlog takes a while, and guests must not take that for silence.
		if err := o.listen(); err != nil {
			config.Log(slog.LevelWarn, "rewindq: other processes cannot reach the queue", slog.Any("error", err))
		}
	}
	keeper, err := open(o.socket != nil)
	if err == nil {
		o.keeper = keeper
	}
	close(o.ready)
	if err != nil {
		return nil, errors.Join(err, o.Close())
	}
	if !config.Alone {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.checkTimer = time.AfterFunc(checkEvery, o.checkFiles)
	}
	return o, nil
}

func (o *owner) listen() (err error) {
	o.socket, err = listen(socketPath(o.config.Path), o.config.Path)
	if err == nil {
		go func(s *socket) { _ = o.server.Serve(s) }(o.socket) // It ends when the socket is closed.
	}
	return err
}

// checkFiles restores a deleted lock or socket, and closes the owner if the queue's file has gone.
func (o *owner) checkFiles() {
	if o.keeper.Moved() {
		o.moved.Store(true)
		_ = o.Close() // Nothing in that file matters any more.
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lock == nil {
		return
	}
	// Whatever fails here is tried again next time.
	if !o.lock.Intact() {
		if lock, err := files.CreateLock(lockPath(o.config.Path), o.config.Path); err == nil {
			o.lock.Release()
			o.lock = lock
		}
	}
	if old := o.socket; old == nil || !old.intact() {
		old.close()
		_ = o.listen()
	}
	o.checkTimer.Reset(checkEvery)
}

// Do implements [backend.Backend].
func (o *owner) Do(ctx context.Context, call backend.Call) error {
	<-o.ready
	if o.keeper == nil {
		return errs.ErrClosed
	}
	err := o.keeper.Do(ctx, call)
	if err != nil && o.moved.Load() {
		return fmt.Errorf("%s: %w", o.config.Path, errs.ErrMoved)
	}
	return err
}

// serve keeps guests waiting while the engine closes. That can take longer than
// they would look for an owner, and until it is over there can be no other.
func (o *owner) serve(ctx context.Context, call backend.Call) error {
	err := o.Do(ctx, call)
	if errors.Is(err, errs.ErrClosed) {
		<-ctx.Done() // Close ends the connection.
	}
	return err
}

// Close frees the lock last, so that the next owner finds file and socket free.
func (o *owner) Close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lock == nil {
		return nil
	}
	if o.checkTimer != nil {
		o.checkTimer.Stop()
	}
	if o.keeper != nil {
		err = o.keeper.Close()
	}
	o.socket.close()
	_ = o.server.Close() // Guests whose replies this cuts off send their calls again.
	o.lock.Release()
	o.lock = nil
	return err
}
