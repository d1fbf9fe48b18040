package projection

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// A shelf is a table of job rows. Each finished state has its own, so that a
// list of dead jobs reads no others and opening reads none of them.
type shelf uint8

const (
	noShelf shelf = iota
	unfinishedShelf
	succeededShelf
	deadShelf
	cancelledShelf
)

var (
	shelfTables     = [...]eventlog.Table{succeededShelf: "succeeded", "dead", "cancelled"}
	shelfStates     = [...]State{succeededShelf: Succeeded, Dead, Cancelled}
	finishedShelves = []shelf{succeededShelf, deadShelf, cancelledShelf}
)

func shelfFor(s State) shelf {
	if !s.Finished() {
		return unfinishedShelf
	}
	return shelf(slices.Index(shelfStates[:], s))
}

// SideTables lists the derived tables that hold neither rows nor the summary.
func SideTables() []eventlog.Table {
	return append([]eventlog.Table{snapshotTable, startsTable, activityTable, idempotentTable}, requestTables[:]...)
}

const summaryTable eventlog.Table = "summary"

var summaryKey = eventlog.IntKey(0)

// A summary is all of a checkpoint but its rows.
type summary struct {
	Seq       int64             `json:"seq"`
	LastJob   int64             `json:"last_job"`
	Queues    map[string]Tally  `json:"queues"`
	Announced map[string]*int64 `json:"announced"`
	Claims    []*Claim          `json:"claims,omitempty"`
	Pruning   pruning           `json:"pruning"`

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
	}
	for name, q := range l.queues {
		if q.tally != (Tally{}) {
			s.Queues[name] = q.tally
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
	return l.SinceCheckpoint() >= every*int64(1+(len(l.queues)+len(l.claims.byJob))/2048)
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
		if job.shelf = to; to > unfinishedShelf {
			batch.Put(shelfTables[to], eventlog.IntKey(job.ID), &job.Row)
		}
	}
	l.requests.checkpoint(l.now, batch)
	l.rates.checkpoint(l.seq, l.now, batch)
	l.idempotent.checkpoint(l.seq, batch)
	l.activity.checkpoint(l.seq, batch)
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
		if job.changed = false; job.State.Finished() {
			l.jobs.Delete(job.ID)
		}
	}
	l.requests.shed()
	l.activity = activity{}
	l.rates.shed(l.now)
	l.changed, l.checkpointed = nil, l.seq
}

// RestoreSummary returns the state at the last checkpoint without its jobs, or
// that of an empty log if there was no checkpoint.
func RestoreSummary(archive Archive) (*Live, error) {
	l := NewLive()
	var text blob
	if found, err := archive.Get(summaryTable, summaryKey, &text); !found || err != nil {
		return l, err
	}
	s := l.summary()
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%w: its checkpoint: %w", eventlog.ErrDerived, err)
	}
	l.seq, l.checkpointed, l.lastJob, l.requests.requestTurn = s.Seq, s.Seq, s.LastJob, s.Requests
	l.pruning, l.snapshotted, l.idempotent.from = s.Pruning, s.Snapshotted, s.UnfiledKeys
	for name, tally := range s.Pruned {
		l.queue(name).pruned = tally
	}
	for name, tally := range s.Queues {
		l.queue(name).tally = tally
	}
	l.lastSetting = s.LastSetting
	for _, set := range s.Settings {
		q := l.queue(set.Queue)
		q.paused, q.limit, q.perKey = set.Paused, set.Limit, set.PerKey
	}
	for task, text := range s.Schemas {
		l.schemas = l.schemas.with(task, text)
	}
	for _, claim := range s.Claims {
		l.addClaim(claim)
	}
	return l, nil
}

// Restore returns the state at the last checkpoint.
func Restore(archive Archive) (*Live, error) {
	l, err := RestoreSummary(archive)
	if err != nil || l.seq == 0 {
		return l, err
	}
	if err := cmp.Or(l.rates.restore(archive), l.idempotent.restore(l.seq, archive)); err != nil {
		return nil, err
	}
	l.regateAll()
	err = storedUnfinished(archive, 0, func(job *entry) bool {
		l.admit(job)
		l.bind(job)
		l.reindex(job)
		return true
	})
	if err != nil {
		return nil, err
	}
	if all := l.total(); int64(l.jobs.Len()) != all.Queued+all.Running+all.Retrying+all.Waiting {
		return nil, fmt.Errorf("%w: its checkpoint holds %d unfinished jobs and counts another number",
			eventlog.ErrDerived, l.jobs.Len())
	}
	return l, nil
}

func (l *Live) total() Counts {
	var all census
	for _, q := range l.queues {
		all.add(q.tally, 1)
	}
	return all.counts()
}

// Fingerprint is equal for two states that agree on all but their jobs' rows.
func (l *Live) Fingerprint() (string, error) {
	s := l.summary()
	s.Pruned, s.UnfiledKeys, s.Snapshotted, s.Requests, s.Announced = nil, 0, 0, requestTurn{}, map[string]*int64{}
	for task := range l.announced {
		s.Announced[task] = nil // The claim that set its time may have been pruned.
	}
	text, err := jsonvalue.Encode(s)
	return string(text), err
}
