package projection

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

const snapshotTable eventlog.Table = "snapshots"

// A snapshot is enough of the state at one event to work out the statistics there.
// Some checkpoints leave one for good, so a look at the past never replays far.
type snapshot struct {
	// tallies includes the jobs pruned by then, so that later pruning can be taken off.
	tallies map[string]Tally
	heads   eventlog.IDSet // the latest events of the jobs that wait to be claimed
}

func (s *snapshot) Fields(c *eventlog.Codec) {
	text, _ := json.Marshal(s.tallies) // Numbers always encode.
	c.Bytes(&text)
	if c.Decoding() && json.Unmarshal(text, &s.tallies) != nil {
		s.tallies = nil
	}
	s.heads.Fields(c)
}

func (l *Live) snapshot() *snapshot {
	s := &snapshot{tallies: make(map[string]Tally, len(l.queues))}
	for name, q := range l.queues {
		lifetime := q.tally
		lifetime.add(q.pruned, 1)
		s.tallies[name] = lifetime
	}
	var heads []int64
	l.jobs.Scan(func(_ int64, job *entry) bool {
		if job.State.claimable() {
			heads = append(heads, job.Last)
		}
		return true
	})
	slices.Sort(heads)
	for _, seq := range heads {
		s.heads.Add(seq)
	}
	return s
}

// leaveSnapshot spaces snapshots by their size, so they cost a few bytes an event at most.
func (l *Live) leaveSnapshot(batch *eventlog.Batch) {
	if l.seq-l.snapshotted >= int64(2*l.jobs.Len()+16*len(l.queues)) {
		batch.Put(snapshotTable, eventlog.IntKey(l.seq), l.snapshot())
		l.snapshotted = l.seq
	}
}

func dropSnapshots(horizon int64, archive Archive, batch *eventlog.Batch) {
	for stored := range archive.Scan(snapshotTable, nil, false) {
		if stored.Key.Int() >= horizon {
			break
		}
		batch.Delete(snapshotTable, stored.Key)
	}
}

// A Rewind works out the statistics at a past event. It starts from the next
// snapshot and undoes what lies between, none of which pruning can have taken.
type Rewind struct {
	From int64 // the Seq that it starts from
	// Untouched holds the latest events of the jobs that waited at both points.
	Untouched []int64

	to, now int64
	queues  map[string]*census
}

// Rewind begins to work out the statistics at the event numbered seq, at a given time.
func (l *Live) Rewind(seq int64, now time.Time, archive Archive) (*Rewind, error) {
	r := &Rewind{From: l.seq, to: seq, now: now.UnixNano(), queues: map[string]*census{}}
	var s *snapshot
	for stored := range archive.Scan(snapshotTable, eventlog.IntKey(seq), false) {
		s, r.From = &snapshot{}, stored.Key.Int()
		if err := stored.Decode(s); err != nil {
			return nil, err
		}
		break
	}
	if s == nil {
		s = l.snapshot()
	} else if s.tallies == nil {
		return nil, fmt.Errorf("%w: the snapshot at event %d holds no counts", eventlog.ErrDerived, r.From)
	}
	for name, tally := range s.tallies {
		r.queue(name).Tally = tally
	}
	for name, q := range l.queues {
		r.queue(name).add(q.pruned, -1)
	}
	for head := range s.heads.All() {
		if head <= seq {
			r.Untouched = append(r.Untouched, head)
		}
	}
	return r, nil
}

func (r *Rewind) queue(name string) *census {
	if r.queues[name] == nil {
		r.queues[name] = &census{}
	}
	return r.queues[name]
}

// Add takes a job's events up to From. Call it once for each job that has an event
// between the two points, and for each of Untouched.
func (r *Rewind) Add(events []eventlog.Event) error {
	var then, later Row
	for i := range events {
		if err := later.apply(&events[i]); err != nil {
			return err
		}
		if later.Last <= r.to {
			then = later
		}
	}
	queue := r.queue(later.Queue())
	queue.count(&later, -1)
	if then.ID != 0 {
		queue.count(&then, 1)
	}
	if then.State.claimable() && then.dueAt(r.now) {
		queue.addDue(1, then.dueSince(), r.now)
	}
	return nil
}

// UseSettings takes a state from [SettingsAt]. Call it before [Rewind.Add].
func (r *Rewind) UseSettings(then *Live) {
	for name, q := range then.queues {
		r.queue(name).follow(q)
	}
}

// Stats is the outcome.
func (r *Rewind) Stats() Stats { return statsOf(r.to, r.queues) }
