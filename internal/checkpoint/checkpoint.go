package checkpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/internal/store"
)

const summaryTable codec.Table = "summary"

var summaryKey = codec.IntKey(0)

// SideTables lists the derived tables that hold neither rows nor the summary.
func SideTables() []codec.Table {
	return append([]codec.Table{snapshotTable, startsTable, activityTable, idempotentTable, pinsTable}, requestTables[:]...)
}

// A summary is all of a checkpoint but its tables.
type summary struct {
	index.Stored
	BufferedKeys int64       `json:"buffered_keys"`
	Snapshotted  int64       `json:"snapshotted"`
	Requests     requestTurn `json:"requests"`
}

// blob is a record of one byte string.
type blob []byte

func (b *blob) Fields(c *codec.Codec) { c.Bytes((*[]byte)(b)) }

// SinceCheckpoint is the number of events that opening the queue would replay.
func (l *Live) SinceCheckpoint() int64 { return l.Seq - l.checkpointed }

// CheckpointDue reports whether the given number of events have come since the last
// checkpoint, or more where its summary is long, so that each event pays for little of it.
func (l *Live) CheckpointDue(every int64) bool {
	return l.SinceCheckpoint() >= every*int64(1+l.StoredSize()/2048)
}

// Checkpoint adds what changed since the last one to batch, and lets finished
// jobs leave memory. If batch is then not committed, the state is useless.
func (l *Live) Checkpoint(batch *store.Batch) error {
	l.storeRows(batch)
	l.storeStarts(batch)
	l.requests.checkpoint(l.Now, batch)
	l.idempotent.checkpoint(l.Seq, batch)
	l.activity.checkpoint(l.Seq, batch)
	l.pins.checkpoint(batch)
	l.evict()
	l.storeSnapshot(batch)
	text, err := jsonvalue.Encode(summary{l.Stored(), l.idempotent.from, l.snapshotted, l.requests.requestTurn})
	batch.Put(summaryTable, summaryKey, (*blob)(&text))
	return err
}

// EvictFinished is [Live.Checkpoint] for a replay that stores nothing.
func (l *Live) EvictFinished() {
	l.idempotent.reset()
	l.Rates.TakeRecent(l.Now)
	l.evict()
}

func (l *Live) evict() {
	for _, job := range l.changed {
		job.Changed = false
		if job.State.Finished() {
			l.Jobs.Delete(job.ID)
		}
	}
	l.requests.clear()
	clear(l.pins)
	l.activity = activity{}
	l.changed = nil
	l.checkpointed = l.Seq
}

// Fingerprint is equal for two states that agree on all that a replay must arrive at, apart from their rows.
func (l *Live) Fingerprint() (string, error) {
	s := l.Stored()
	s.Pruned = nil
	s.Announced = map[string]*index.Announcement{}
	for task, a := range l.Announced {
		s.Announced[task] = &index.Announcement{Seq: a.Seq} // The claim that set its time may have been pruned.
	}
	text, err := jsonvalue.Encode(s)
	return string(text), err
}

// RestoreSummary returns the state at the last checkpoint without its jobs, or
// that of an empty log if there was no checkpoint.
func RestoreSummary(r archive.Reader) (*Live, error) {
	l := New()
	var text blob
	if found, err := r.Get(summaryTable, summaryKey, &text); !found || err != nil {
		return l, err
	}
	s := summary{Stored: l.Stored()}
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%w: its checkpoint: %w", errs.ErrDerived, err)
	}
	l.Restore(&s.Stored)
	l.checkpointed, l.snapshotted = s.Seq, s.Snapshotted
	l.idempotent.from = s.BufferedKeys
	l.requests.requestTurn = s.Requests
	return l, nil
}

// Restore returns the state at the last checkpoint.
func Restore(r archive.Reader) (*Live, error) {
	l, err := RestoreSummary(r)
	if err != nil || l.Seq == 0 {
		return l, err
	}
	if err := cmp.Or(l.restoreStarts(r), l.idempotent.restore(l.Seq, r)); err != nil {
		return nil, err
	}
	err = storedUnfinished(r, 0, func(job *index.Job) bool {
		l.Load(job)
		return true
	})
	if err != nil {
		return nil, err
	}
	if all := index.StatsOf(0, l.QueueCounts(time.Time{})); int64(l.Jobs.Len()) != all.Queued+all.Running+all.Retrying+all.Waiting {
		return nil, fmt.Errorf("%w: its checkpoint holds %d unfinished jobs and counts another number", errs.ErrDerived, l.Jobs.Len())
	}
	return l, nil
}
