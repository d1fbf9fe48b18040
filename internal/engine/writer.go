package engine

import (
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/crowd"
	"github.com/rewindq/rewindq/projection"
)

// maxCommitBytes bounds a group of commands. A single command can be larger.
const maxCommitBytes = 8 << 20

// The writer is the one goroutine that changes the queue.
type writer struct {
	*Engine
	decider  projection.Decider
	batch    eventlog.Batch
	taken    []*command
	answered []*command // once the commit in progress is on disk
	unsaved  int        // bytes committed since the last checkpoint
	handed   int        // claims made in the last commit
	woken    crowd.Crowd
	pause    time.Duration

	alarm    clockwork.Timer
	alarmFor time.Time
	patrol   patrol
}

func newWriter(e *Engine) *writer {
	w := &writer{Engine: e, alarm: e.config.Clock.NewTimer(time.Hour), patrol: newPatrol()}
	w.alarm.Stop()
	return w
}

func (w *writer) run() {
	for callers, last := 0, false; !last; {
		select {
		case <-w.inbox.bell:
			w.gather(callers)
		case <-w.alarm.Chan():
			w.alarmFor = time.Time{}
		case <-w.patrol.timer.C:
			w.patrol.due = true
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

// setAlarm wakes the writer at the next tick of a schedule or, if a worker is
// waiting, when the next job falls due.
func (w *writer) setAlarm() {
	// Timers count monotonic time, so look again now and then in case the wall clock was set.
	const longest = time.Minute
	next := w.live.NextTick()
	if len(w.workers.asking) > 0 {
		next = earliest(next, earliest(w.live.NextDue(), w.decider.GraceEnd))
	}
	if next.IsZero() || next.Equal(w.alarmFor) {
		return
	}
	now := w.config.Now()
	w.alarmFor = next
	w.alarm.Reset(min(next.Sub(now), longest))
	if w.config.Now().Sub(now) > time.Millisecond { // The clock leapt while the alarm was being set.
		w.alarmFor = time.Time{}
		w.inbox.ring()
	}
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// gather lets those whom the last commit answered come back, and share the next.
func (w *writer) gather(callers int) {
	w.woken.Wait()
	crowd.Await(callers, crowd.Lull(w.handed), func() int {
		commands, exchanges := w.inbox.count()
		if w.handed > 0 && exchanges == 0 { // A worker is sure to come, whoever else has.
			return min(commands, callers-1)
		}
		return commands
	})
}

// stop leaves a checkpoint, so that the next open replays nothing.
func (w *writer) stop() {
	w.alarm.Stop()
	w.patrol.timer.Stop()
	w.mu.Lock()
	w.answered = nil
	w.releaseAsking(backend.ErrClosed)
	if w.down == nil && w.live.PrepareToClose() {
		// Every event is on disk already, so a failure here loses nothing.
		if err := w.checkpoint(); err != nil {
			w.config.Log(slog.LevelWarn, "rewindq: the last checkpoint failed", slog.Any("error", err))
		}
	}
	w.down = backend.ErrClosed
	w.mu.Unlock()
	w.shutDown()
	for _, c := range w.answered {
		close(c.done)
	}
}
