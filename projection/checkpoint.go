package projection

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// SideTables lists the derived tables that hold neither rows nor the summary.
func SideTables() []eventlog.Table {
	return append([]eventlog.Table{snapshotTable, startsTable, activityTable, idempotentTable, pinsTable}, requestTables[:]...)
}

const summaryTable eventlog.Table = "summary"

var summaryKey = eventlog.IntKey(0)

// A summary is all of a checkpoint but its rows.
type summary struct {
	Seq       int64                    `json:"seq"`
	LastJob   int64                    `json:"last_job"`
	Queues    map[string]Tally         `json:"queues"`
	Announced map[string]*announcement `json:"announced"`
	Totals    *eventlog.Totals         `json:"totals"`
	LastSkip  int64                    `json:"last_skip"`
	Resumed   map[string]int64         `json:"resumed"`
	Claims    []*Claim                 `json:"claims,omitempty"`
	Pruning   pruning                  `json:"pruning"`

	LastSetting int64                      `json:"last_setting"`
	Settings    []QueueSettings            `json:"settings"`
	Schedules   map[string]*schedule       `json:"schedules"`
	Schemas     map[string]json.RawMessage `json:"schemas"`

	// A replay need not arrive at the same values for these.
	Pruned      map[string]Tally `json:"pruned"`
	UnfiledKeys int64            `json:"unfiled_keys"`
	Snapshotted int64            `json:"snapshotted"`
	Requests    requestTurn      `json:"requests"`
}

// blob is a record of one byte string.
type blob []byte

func (b *blob) Fields(c *eventlog.Codec) { c.Bytes((*[]byte)(b)) }

func (l *Live) summary() summary {
	s := summary{
		Seq: l.seq, LastJob: l.lastJob, Queues: map[string]Tally{}, Announced: l.announced, Claims: l.Claims(), Pruning: l.pruning,
		Pruned: map[string]Tally{}, UnfiledKeys: l.idempotent.from, Snapshotted: l.snapshotted, Requests: l.requests.requestTurn,
		LastSetting: l.lastSetting, Settings: l.QueueSettings(), Schedules: l.schedules, Schemas: l.schemas.Texts(),
		Totals: l.Totals(), LastSkip: l.lastSkip, Resumed: map[string]int64{},
	}
	for name, q := range l.queues {
		if q.tally != (Tally{}) {
			s.Queues[name] = q.tally
		}
		if q.resumedAt != 0 {
			s.Resumed[name] = q.resumedAt
		}
		if q.pruned != (Tally{}) {
			s.Pruned[name] = q.pruned
		}
	}
	return s
}

// SinceCheckpoint is the number of events that opening the queue would replay.
func (l *Live) SinceCheckpoint() int64 { return l.seq - l.checkpointed }

// CheckpointDue reports whether the given number of events have come since the last
// checkpoint, or more where its summary is long, so that each event pays for little of it.
func (l *Live) CheckpointDue(every int64) bool {
	return l.SinceCheckpoint() >= every*int64(1+(len(l.queues)+l.totals.series+len(l.claims.byJob))/2048)
}

// Checkpoint adds what changed since the last one to batch, and lets finished
// jobs leave memory. If batch is then not committed, the state is useless.
func (l *Live) Checkpoint(batch *eventlog.Batch) error {
	slices.SortFunc(l.changed, func(a, b *entry) int { return cmp.Compare(a.ID, b.ID) })
	lastBlock := int64(-1)
	for _, job := range l.changed {
		from, to := job.shelf, shelfFor(job.State)
		if !job.changed { // It was pruned.
			to = noShelf
		}
		if block := job.ID / blockIDs; (from == unfinishedShelf || to == unfinishedShelf) && block != lastBlock {
			l.checkpointBlock(block, batch)
			lastBlock = block
		}
		if from > unfinishedShelf && from != to {
			batch.Delete(shelfTables[from], eventlog.IntKey(job.ID))
		}
		job.shelf = to
		if to > unfinishedShelf {
			batch.Put(shelfTables[to], eventlog.IntKey(job.ID), &job.Row)
		}
	}
	l.requests.checkpoint(l.now, batch)
	l.rates.checkpoint(l.seq, l.now, batch)
	l.idempotent.checkpoint(l.seq, batch)
	l.activity.checkpoint(l.seq, batch)
	l.pins.checkpoint(batch)
	l.shed()
	l.leaveSnapshot(batch)
	text, err := jsonvalue.Encode(l.summary())
	batch.Put(summaryTable, summaryKey, (*blob)(&text))
	return err
}

// Shed is [Live.Checkpoint] for a replay that stores nothing.
func (l *Live) Shed() {
	l.idempotent.reset()
	l.shed()
}

func (l *Live) shed() {
	for _, job := range l.changed {
		job.changed = false
		if job.State.Finished() {
			l.jobs.Delete(job.ID)
		}
	}
	l.requests.shed()
	clear(l.pins)
	l.activity = activity{}
	l.rates.shed(l.now)
	l.changed, l.checkpointed = nil, l.seq
}

// Fingerprint is equal for two states that agree on all but their jobs' rows.
func (l *Live) Fingerprint() (string, error) {
	s := l.summary()
	s.Pruned, s.UnfiledKeys, s.Snapshotted, s.Requests, s.Announced = nil, 0, 0, requestTurn{}, map[string]*announcement{}
	for task, a := range l.announced {
		s.Announced[task] = &announcement{Seq: a.Seq} // The claim that set its time may have been pruned.
	}
	text, err := jsonvalue.Encode(s)
	return string(text), err
}
