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

// Version is that of the derived tables. Tables of any other are never read, but built again from the events.
const Version = 1

const summaryTable codec.Table = "summary"

var summaryKey = codec.IntKey(0)

// SideTables lists the derived tables that hold neither blocks of rows nor the summary.
func SideTables() []codec.Table {
	return append([]codec.Table{snapshotTable, startsTable, activityTable, idempotentTable, pinsTable, looseTable, marksTable, namesTable}, requestTables[:]...)
}

// A summary is all of a checkpoint but its tables.
type summary struct {
	index.Stored
	BufferedKeys int64       `json:"buffered_keys"`
	Snapshotted  int64       `json:"snapshotted"`
	Requests     requestTurn `json:"requests"`
}

// A summaryRecord holds a summary as JSON. Its first field is the same in every version.
type summaryRecord struct {
	version int
	text    []byte
}

func (r *summaryRecord) Fields(c *codec.Codec) {
	codec.Int(c, &r.version)
	if r.version == Version {
		c.Bytes(&r.text)
	}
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

// Checkpoint adds what changed since the last one to batch, and lets finished jobs leave memory.
// The reader must see that last one. If batch is then not committed, the state is useless.
func (l *Live) Checkpoint(r archive.Reader, batch *store.Batch) error {
	const eventsPerSpan, spansAtClose = 128, 1024
	spans := 1 + int(l.SinceCheckpoint()/eventsPerSpan)
	if l.closing {
		spans += spansAtClose
	}
	if err := cmp.Or(l.storeRows(spans, r, batch), l.names.checkpoint(r, batch)); err != nil {
		return err
	}
	l.storeMarks(batch)
	l.storeStarts(batch)
	l.requests.checkpoint(l.Now, batch)
	l.idempotent.checkpoint(l.Seq, l.closing, batch)
	l.activity.checkpoint(l.Seq, batch)
	l.pins.checkpoint(batch)
	l.forgetChanges()
	l.storeSnapshot(batch)
	text, err := jsonvalue.Encode(summary{l.Stored(), l.idempotent.from, l.snapshotted, l.requests.requestTurn})
	batch.Put(summaryTable, summaryKey, &summaryRecord{Version, text})
	return err
}

// PrepareToClose makes the next checkpoint one that leaves the next open nothing
// to read from the log. It reports whether that checkpoint is needed.
func (l *Live) PrepareToClose() bool {
	l.closing = true
	return l.idempotent.from != 0 || l.SinceCheckpoint() > 0
}

// EvictFinished is [Live.Checkpoint] for a replay that stores nothing.
func (l *Live) EvictFinished() {
	l.idempotent.reset()
	l.Rates.TakeRecent(l.Now)
	for _, span := range l.byAge {
		l.clean(span, l.jobsOf(span.number))
	}
	l.byAge = nil
	l.forgetChanges()
}

func (l *Live) forgetChanges() {
	for _, job := range l.unsaved {
		job.Unsaved = false
	}
	l.unsaved, l.marks, l.closing = nil, nil, false
	l.requests.clear()
	l.names, l.pins, l.activity = names{}, pins{}, activity{}
	l.checkpointed = l.Seq
}

// Fingerprint is equal for two states that agree on all that a replay must arrive at, apart from their rows.
func (l *Live) Fingerprint() (string, error) {
	s := l.Stored()
	s.Pruned = nil
	if s.TotalsVary {
		s.Totals = nil
	}
	s.Announced = map[string]*index.Announcement{}
	for task, a := range l.Announced {
		s.Announced[task] = &index.Announcement{Seq: a.Seq} // The claim that set its time may have been pruned.
	}
	text, err := jsonvalue.Encode(s)
	return string(text), err
}

// RestoreSummary returns the state at the last checkpoint without its jobs, or
// that of an empty log if there was no checkpoint. It returns [errs.ErrOldFormat] for another [Version].
func RestoreSummary(r archive.Reader) (*Live, error) {
	l := New()
	var record summaryRecord
	if found, err := r.Get(summaryTable, summaryKey, &record); !found || err != nil {
		return l, err
	}
	if record.version != Version {
		return nil, errs.ErrOldFormat
	}
	s := summary{Stored: l.Stored()}
	if err := json.Unmarshal(record.text, &s); err != nil {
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
	unfinished, err := l.restoreRows(r)
	if err != nil {
		return nil, err
	}
	if all := index.StatsOf(0, l.QueueCounts(time.Time{})); unfinished != all.Queued+all.Running+all.Retrying+all.Waiting {
		return nil, fmt.Errorf("%w: its checkpoint holds %d unfinished jobs and counts another number", errs.ErrDerived, unfinished)
	}
	return l, nil
}
