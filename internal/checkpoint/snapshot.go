package checkpoint

import (
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

const snapshotTable codec.Table = "snapshots"

// A Snapshot is enough of the state at one event to work out the statistics there.
// Some checkpoints store one for good, so a look at the past never replays far.
type Snapshot struct {
	Seq int64
	// Tallies include the jobs pruned by then, so that later pruning can be taken off.
	Tallies map[string]index.Tally
	// Heads are the latest events of the jobs that wait to be claimed.
	Heads []int64
}

// Fields implements [codec.Record]. It stores the heads as ranges.
func (s *Snapshot) Fields(c *codec.Codec) {
	codec.AsJSON(c, &s.Tallies, true)
	var ends []int64
	for _, seq := range s.Heads {
		if n := len(ends); n > 0 && ends[n-1]+1 == seq {
			ends[n-1] = seq
		} else {
			ends = append(ends, seq, seq)
		}
	}
	for c.IDs(&ends); c.Decoding() && len(ends) >= 2; ends = ends[2:] {
		for seq := ends[0]; seq <= ends[1]; seq++ {
			s.Heads = append(s.Heads, seq)
		}
	}
}

func (l *Live) snapshot() *Snapshot {
	s := &Snapshot{Seq: l.Seq, Tallies: l.LifetimeTallies()}
	l.Jobs.Scan(func(_ int64, job *index.Job) bool {
		if job.State.Claimable() {
			s.Heads = append(s.Heads, job.Last)
		}
		return true
	})
	return s
}

// storeSnapshot spaces snapshots by their size, so they cost a few bytes an event at most.
func (l *Live) storeSnapshot(batch *store.Batch) {
	if l.Seq-l.snapshotted >= int64(2*l.Jobs.Len()+16*l.StoredSize()) {
		s := l.snapshot()
		slices.Sort(s.Heads)
		batch.Put(snapshotTable, codec.IntKey(l.Seq), s)
		l.snapshotted = l.Seq
	}
}

// SnapshotFrom returns a function that gives the first snapshot at or after the event numbered seq, without using l.
func (l *Live) SnapshotFrom(seq int64) func(archive.Reader) (*Snapshot, error) {
	if l.snapshotted < max(seq, l.Horizon, 1) {
		s := l.snapshot()
		return func(archive.Reader) (*Snapshot, error) { return s, nil }
	}
	return func(r archive.Reader) (*Snapshot, error) {
		for stored := range r.Scan(snapshotTable, codec.IntKey(seq), false) {
			s := &Snapshot{Seq: stored.Key.Int()}
			return s, stored.Decode(s)
		}
		return nil, fmt.Errorf("%w: the checkpoint lacks its last snapshot", errs.ErrDerived)
	}
}

func dropSnapshots(horizon int64, r archive.Reader, batch *store.Batch) {
	for stored := range r.Scan(snapshotTable, nil, false) {
		if stored.Key.Int() >= horizon {
			break
		}
		batch.Delete(snapshotTable, stored.Key)
	}
}
