package engine

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// checkpointBytes bounds what opening replays when events are large.
const checkpointBytes = 64 << 20

// step is one turn of the writer: decide, commit, and only then answer. It
// returns the number of callers that the next turn can hope for.
func (w *writer) step(commands []*command) int {
	w.mu.Lock()
	w.answered = w.answered[:0]
	err := w.revive()
	if err == nil {
		if err = w.commit(commands); err != nil {
			err = w.dropMemory(err)
		}
	}
	if err == nil {
		w.pause = 0
		w.schemas.Store(w.live.Schemas())
		w.setAlarm()
		w.patrol.afterCommit(w)
		w.watchers.notify(w.decider.Finished)
	} else {
		w.pause = min(max(2*w.pause, 5*time.Millisecond), time.Second)
		w.failAll(commands, err)
		w.watchers.notifyAll()
		w.patrol.dead = nil
		w.patrol.arm()
	}
	w.mu.Unlock()
	waiting, _ := w.inbox.count()
	for _, c := range w.answered {
		w.woken.Wake(&c.caller)
		close(c.done)
	}
	clear(w.answered)
	return waiting + len(w.answered)
}

func (w *writer) commit(commands []*command) error {
	defer w.batch.Reset()
	log, d := w.log.Load(), &w.decider
	err := log.Read(func(r *eventlog.Reader) error {
		*d = projection.Decider{
			Live: w.live, Archive: r, Batch: &w.batch,
			Now: w.config.Now(), Jitter: w.config.Jitter, Meter: w.measured, Finished: d.Finished[:0],
		}
		d.Tick()
		for _, c := range commands {
			w.decide(c)
		}
		w.patrol.check(w)
		w.dispatch()
		return d.Broken
	})
	if err != nil || w.batch.Size() == 0 {
		return err
	}
	w.unsaved += w.batch.Size()
	if w.live.CheckpointDue(w.config.CheckpointEvery) || w.unsaved >= checkpointBytes {
		return w.checkpoint()
	}
	return w.store()
}

// checkpoint commits the batch together with a checkpoint.
func (w *writer) checkpoint() error {
	w.unsaved = 0
	if err := w.live.Checkpoint(&w.batch); err != nil {
		return err
	}
	return w.store()
}

func (w *writer) store() error {
	defer func(start time.Time) { w.measured.Commit.Observe(time.Since(start)) }(time.Now())
	if err := w.replicate(); err != nil {
		return err
	}
	return w.log.Load().Commit(&w.batch)
}

// dropMemory handles a failed commit. Only the file knows whether it happened,
// so the state is loaded from there again.
func (w *writer) dropMemory(cause error) error {
	if w.journal != nil {
		w.journal.Abandon(cause)
	} else {
		w.config.Log(slog.LevelError, "rewindq: a commit failed", slog.String("queue", w.config.Path), slog.Any("error", cause))
	}
	_ = w.log.Load().Abandon() // It has failed already, and is opened again below.
	w.live, w.down = nil, cause
	_ = w.revive() // Reads can go on at once if it works, and get the error if not.
	if errors.Is(cause, eventlog.ErrMoved) {
		return fmt.Errorf("%s: %w", w.config.Path, cause)
	}
	return fmt.Errorf("write to %s: %w: %w", w.config.Path, backend.ErrOutcomeUnknown, cause)
}

// revive loads the state if it was dropped, and first tells the workers that wait. A file that
// has moved is never followed, and a leader whose commit has failed must catch up with its journal.
func (w *writer) revive() error {
	if w.down == nil {
		return nil
	}
	if w.releaseAsking(w.down); w.journal != nil || errors.Is(w.down, eventlog.ErrMoved) {
		return w.down
	}
	if w.down = w.load(); w.down != nil {
		w.down = fmt.Errorf("%w: reopen %s: %w", backend.ErrUnavailable, w.config.Path, w.down)
	}
	return w.down
}

// failAll answers the step's commands, and the exchanges that it was to answer, with err.
func (w *writer) failAll(commands []*command, err error) {
	seen := map[*command]bool{}
	for _, c := range w.answered {
		seen[c], c.err = true, err
	}
	for _, c := range commands {
		if !seen[c] {
			c.err, w.answered = err, append(w.answered, c)
		}
	}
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
