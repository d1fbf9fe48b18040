package engine

import (
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/linger"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/txn"
)

// maxCommitBytes bounds a group of commands. A single command can be larger.
const maxCommitBytes = 8 << 20

// The writer is the one goroutine that changes the queue.
type writer struct {
	*Engine
	txn      txn.Txn
	batch    store.Batch
	taken    []*command
	answered []*command // once the commit in progress is on disk
	unsaved  int        // bytes committed since the last checkpoint
	claimed  int        // claims made in the last commit
	graceEnd time.Time  // when a job of an unknown task can next be claimed, or zero
	woken    linger.Woken
	pause    time.Duration

	timer    clockwork.Timer
	timerFor time.Time
	liveness livenessCheck
}

func newWriter(e *Engine) *writer {
	w := &writer{Engine: e, timer: e.config.Clock.NewTimer(time.Hour), liveness: newLivenessCheck()}
	w.timer.Stop()
	w.batch.PacksEarly = e.journal == nil
	w.txn = txn.Txn{Rules: rules.Rules{Jitter: e.config.Jitter, Seed: e.config.Seed}, Batch: &w.batch, Meter: &e.meter}
	return w
}

func (w *writer) run() {
	for callers, last := 0, false; !last; {
		select {
		case <-w.inbox.wakeup:
			w.awaitCallers(callers)
		case <-w.timer.Chan():
			w.timerFor = time.Time{}
		case <-w.liveness.timer.C:
			w.liveness.due = true
		}
		w.taken, last = w.inbox.take(w.taken[:0], maxCommitBytes)
		callers = w.step(w.taken)
		clear(w.taken)
		if w.pause > 0 && !last {
			time.Sleep(w.pause)
		}
	}
	w.stop()
}

// setTimer wakes the writer at the next tick of a schedule or, if a worker is
// waiting, when the next job falls due.
func (w *writer) setTimer() {
	// Timers count monotonic time, so look again now and then in case the wall clock was set.
	const longest = time.Minute
	next := w.live.Settings.NextTick()
	if len(w.workers.waiting) > 0 {
		next = earliest(next, earliest(w.live.NextDue(), w.graceEnd))
	}
	if next.IsZero() || next.Equal(w.timerFor) {
		return
	}
	now := w.config.Now()
	w.timerFor = next
	w.timer.Reset(min(next.Sub(now), longest))
	if w.config.Now().Sub(now) > time.Millisecond { // The clock leapt while the timer was being set.
		w.timerFor = time.Time{}
		w.inbox.wake()
	}
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// awaitCallers lets those whom the last commit answered come back, and share the next.
func (w *writer) awaitCallers(callers int) {
	w.woken.Wait()
	linger.Until(callers, linger.Gap(w.claimed), func() int {
		commands, exchanges := w.inbox.count()
		if w.claimed > 0 && exchanges == 0 { // A worker is sure to come, whoever else has.
			return min(commands, callers-1)
		}
		return commands
	})
}

// stop leaves a checkpoint, so that the next open replays nothing.
func (w *writer) stop() {
	w.timer.Stop()
	w.liveness.timer.Stop()
	w.mu.Lock()
	w.answered = nil
	w.failExchanges(errs.ErrClosed)
	if w.unavailable == nil && w.live.PrepareToClose() {
		// Every event is on disk already, so a failure here loses nothing.
		if err := w.checkpoint(); err != nil {
			w.config.Log(slog.LevelWarn, "rewindq: the last checkpoint failed", slog.Any("error", err))
		}
	}
	w.unavailable = errs.ErrClosed
	w.mu.Unlock()
	w.shutDown()
	for _, c := range w.answered {
		close(c.done)
	}
}
