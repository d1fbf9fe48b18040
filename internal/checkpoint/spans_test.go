package checkpoint_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/txn"
	"github.com/rewindq/rewindq/projection"
)

// commit runs one command, with a checkpoint.
func (m *machine) commit(decide func(*txn.Txn)) {
	var batch store.Batch
	expect.OK(m.t, archive.Of(m.log)(func(r archive.Reader) error {
		t := m.begin(r, &batch)
		decide(t)
		t.End()
		return cmp.Or(t.Broken, m.live.Checkpoint(r, &batch))
	}))
	expect.OK(m.t, m.log.Commit(&batch))
}

func (m *machine) states(walk checkpoint.Walk) map[int64]projection.State {
	states := map[int64]projection.State{}
	expect.OK(m.t, archive.Of(m.log)(func(r archive.Reader) error {
		for last := int64(0); !walk.Done; {
			for _, row := range expect.Must(walk.Step(m.live, r, 50)) {
				if last != 0 && (row.ID == last || row.ID < last != walk.Down) {
					m.t.Fatalf("job %d follows job %d", row.ID, last)
				}
				states[row.ID], last = row.State, row.ID
			}
		}
		return nil
	}))
	return states
}

func (m *machine) records(table codec.Table) (n int) {
	expect.OK(m.t, m.log.Read(func(r *store.Reader) error {
		for range r.Scan(table, nil, false) {
			n++
		}
		return nil
	}))
	return n
}

func TestRowsThatChangeOutOfOrderSurviveEveryCheckpoint(t *testing.T) {
	const jobs, spans = 1500, 12
	m, random, want := newMachine(t), rand.New(rand.NewPCG(1, 2)), map[int64]projection.State{}
	m.commit(func(t *txn.Txn) {
		for _, id := range expect.Must(t.Enqueue(slices.Repeat([]rules.NewJob{{Spec: eventlog.Spec{Task: "t"}}}, jobs))).IDs {
			want[id] = projection.Queued
		}
	})
	var mostLoose int
	for round := range 120 {
		m.commit(func(t *txn.Txn) {
			for range random.IntN(60) {
				switch id := 1 + random.Int64N(jobs); want[id] {
				case projection.Queued, projection.Retrying:
					want[id] = projection.Cancelled
					t.Command(t.Rules.Cancel(id))
				case projection.Cancelled:
					want[id] = projection.Retrying
					t.Command(t.Rules.Retry(id, 0))
				}
			}
			if id := 1 + random.Int64N(jobs); want[id] == projection.Cancelled {
				delete(want, id)
				t.Prune([]checkpoint.Old{{Row: expect.Must(m.live.Row(id, t.Reader))}})
			}
		})
		if round%3 == 0 {
			expect.OK(t, archive.Of(m.log)(func(r archive.Reader) (err error) {
				m.live, err = checkpoint.Restore(r)
				return err
			}))
		}
		finished := maps.Clone(want)
		maps.DeleteFunc(finished, func(_ int64, s projection.State) bool { return !s.Finished() })
		expect.Equal(t, "all jobs", m.states(checkpoint.Walk{}), want)
		expect.Equal(t, "the stored jobs", m.states(checkpoint.Walk{Checkpointed: true}), want)
		expect.Equal(t, "the finished jobs", m.states(checkpoint.Walk{Next: math.MaxInt64, Down: true, Wanted: projection.State.Finished}), finished)
		mostLoose = max(mostLoose, m.records("loose"))
	}
	if mostLoose < 2 || mostLoose > spans+1 {
		t.Errorf("there were up to %d loose records", mostLoose)
	}
	m.live.PrepareToClose()
	m.commit(func(*txn.Txn) {})
	expect.Equal(t, "loose records after closing", m.records("loose"), 0)
}
