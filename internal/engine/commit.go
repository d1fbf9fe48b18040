package engine

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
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
		err = w.commit(commands)
		if err != nil {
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
			Now: w.config.Now(), Jitter: w.config.Jitter, Seed: w.config.Seed, Meter: w.measured, Finished: d.Finished[:0],
		}
		if d.TickDue() || w.journal != nil {
			w.skipIDsOfBackup()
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
