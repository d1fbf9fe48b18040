package engine

import (
	"context"
	"sync"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/query"
)

// watchers wakes callers that wait for a job to finish, or for any commit.
// Waking is only a hint to look again.
type watchers struct {
	mu    sync.Mutex
	byJob map[int64]*watch
}

type watch struct {
	woken   chan struct{}
	callers int
}

func newWatchers() watchers { return watchers{byJob: map[int64]*watch{}} }

func (ws *watchers) add(id int64) *watch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w := ws.byJob[id]
	if w == nil {
		w = &watch{woken: make(chan struct{})}
		ws.byJob[id] = w
	}
	w.callers++
	return w
}

func (ws *watchers) remove(id int64, w *watch) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w.callers--
	if w.callers == 0 && ws.byJob[id] == w {
		delete(ws.byJob, id)
	}
}

// notify follows a commit that finished the given jobs.
func (ws *watchers) notify(finished []int64) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for i := 0; i < len(finished) && len(ws.byJob) > 0; i++ {
		ws.wake(finished[i])
	}
	ws.wake(query.AnyCommit)
}

// notifyAll follows anything that leaves unknown what has changed.
func (ws *watchers) notifyAll() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for id := range ws.byJob {
		ws.wake(id)
	}
}

func (ws *watchers) wake(id int64) {
	if w := ws.byJob[id]; w != nil {
		close(w.woken)
		delete(ws.byJob, id)
	}
}

// WaitUntil implements [query.Source].
func (e *Engine) WaitUntil(ctx context.Context, id int64, wait eventlog.Seconds, look func() (bool, error)) error {
	if wait <= 0 {
		_, err := look()
		return err
	}
	if e.config.ReadOnly { // No writer here will tell of a change, so the caller must ask again.
		wait = min(wait, eventlog.Seconds(100*time.Millisecond))
	}
	for start, woken := time.Now(), true; woken; {
		w := e.watchers.add(id)
		satisfied, err := look()
		left := wait
		if wait != backend.Forever {
			left -= eventlog.Seconds(time.Since(start))
		}
		woken = !satisfied && err == nil && waitFor(ctx, w.woken, left)
		e.watchers.remove(id, w)
		if satisfied || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// waitFor reports whether done is closed before ctx or wait ends.
func waitFor(ctx context.Context, done <-chan struct{}, wait eventlog.Seconds) bool {
	if wait <= 0 {
		return false
	}
	if wait == backend.Forever && ctx.Done() == nil { // A select costs twice as much.
		<-done
		return true
	}
	var expired <-chan time.Time
	if wait != backend.Forever {
		timer := time.NewTimer(wait.Duration())
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case <-done:
		return true
	case <-ctx.Done():
	case <-expired:
	}
	return false
}
