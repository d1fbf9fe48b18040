package engine

import (
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/store"
)

// checkpointBytes bounds what opening replays when events are large.
const checkpointBytes = 64 << 20

// step is one turn of the writer: decide, commit, and only then answer. It
// returns the number of callers that may join the next turn.
func (w *writer) step(commands []*command) int {
	w.mu.Lock()
	w.answered = w.answered[:0]
	err := w.reload()
	if err == nil {
		err = w.commit(commands)
		if err != nil {
			err = w.reloadAfterFailure(err)
		}
	}
	if err == nil {
		w.pause = 0
		w.schemas.Store(w.live.Settings.Schemas())
		w.setTimer()
		w.liveness.afterCommit(w)
		w.watchers.notify(w.txn.Finished)
	} else {
		w.pause = min(max(2*w.pause, 5*time.Millisecond), time.Second)
		w.failAll(commands, err)
		w.watchers.notifyAll()
		w.liveness.dead = nil
		w.liveness.arm()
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
	file, t := w.file.Load(), &w.txn
	retention := w.live.Settings.Retention
	err := file.Read(func(r *store.Reader) error {
		t.Reset(w.live, archive.Reader{Reader: r}, w.config.Now())
		w.prepareIDs(file.BackupEnd())
		t.Tick()
		for _, c := range commands {
			w.decide(c)
		}
		w.liveness.run(w)
		w.dispatch()
		return t.Broken
	})
	if err != nil || w.batch.Empty() {
		return err
	}
	if w.live.Settings.Retention != retention {
		signal(w.retentionSet)
	}
	w.unsaved += w.batch.Size()
	if w.live.CheckpointDue(w.config.CheckpointEvery) || w.unsaved >= checkpointBytes || w.live.LastPrune > w.live.Seq-w.live.SinceCheckpoint() {
		return w.checkpoint() // After a prune, a replay from the last checkpoint would meet gaps.
	}
	return w.store()
}

// prepareIDs has a restored backup skip ids before its first new job. In a cluster only this
// server may know of the backup, so it skips them at once, unless the cluster has gone on.
func (w *writer) prepareIDs(backupEnd int64) {
	w.txn.BackupEnd = backupEnd
	if w.journal == nil {
		return
	}
	if w.live.Seq < backupEnd {
		w.txn.SkipIDsOfBackup()
	}
	w.txn.BackupEnd = 0
}

// decide carries out a command in memory. Its caller is answered after the commit.
func (w *writer) decide(c *command) {
	if c.pendingExchange != nil {
		w.handleExchange(c)
		return
	}
	w.answered = append(w.answered, c)
	t := &w.txn
	defer t.End()
	if c.decide != nil {
		c.decide(t)
		return
	}
	request := *c.call.RequestID()
	if request != "" {
		c.earlier, c.err = t.Live.FindRequest(request, t.Reader)
	}
	if c.earlier.Seq == 0 && c.err == nil {
		t.Begin(request)
		c.err = c.entry.Decide(t, c.call)
	}
}

// checkpoint commits the batch together with a checkpoint.
func (w *writer) checkpoint() error {
	w.unsaved = 0
	if err := addCheckpoint(w.live, w.file.Load(), &w.batch); err != nil {
		return err
	}
	return w.store()
}

func (w *writer) store() error {
	defer func(start time.Time) { w.meter.ObserveCommit(time.Since(start)) }(time.Now())
	if err := w.replicate(); err != nil {
		return err
	}
	return w.file.Load().Commit(&w.batch)
}

// addCheckpoint takes a file that holds the last one.
func addCheckpoint(live *checkpoint.Live, file *store.File, batch *store.Batch) error {
	return archive.Of(file)(func(r archive.Reader) error { return live.Checkpoint(r, batch) })
}
