package projection_test

import (
	"fmt"
	"hash/maphash"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// A machine is the state machine on a real log, with no engine around it.
type machine struct {
	t       *testing.T
	log     *eventlog.Log
	live    *projection.Live
	now     time.Time
	workers map[string]*projection.Taker
}

func newMachine(t *testing.T) *machine {
	path := filepath.Join(t.TempDir(), "q.db")
	ok(t, eventlog.Create(path))
	log, err := eventlog.Open(path)
	ok(t, err)
	t.Cleanup(func() { ok(t, log.Close()) })
	return &machine{t, log, projection.NewLive(), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), map[string]*projection.Taker{}}
}

// run commits a command, and describes its refusal or the job that it was about.
func (m *machine) run(words []string) string {
	var batch eventlog.Batch
	var id int64
	var refusal error
	ok(m.t, m.log.Read(func(r *eventlog.Reader) error {
		d := &projection.Decider{Live: m.live, Archive: r, Batch: &batch, Now: m.now, Jitter: func() float64 { return 0 }}
		id, refusal = m.decide(d, parse(m.t, words))
		d.End()
		return d.Broken
	}))
	ok(m.t, m.log.Commit(&batch))
	switch {
	case refusal != nil && batch.Size() > 0:
		return "a refusal that changed something"
	case refusal != nil:
		return "error: " + refusal.Error()
	case id == 0:
		return ""
	}
	return m.describe(id)
}

func (m *machine) describe(id int64) string {
	var job projection.Job
	ok(m.t, m.log.Read(func(r *eventlog.Reader) error {
		row, err := m.live.Row(id, r)
		ok(m.t, err)
		events, err := r.Chain(row.Last, nil)
		ok(m.t, err)
		job, err = projection.Fold(events)
		return err
	}))
	text := fmt.Sprintf("job %d %s %d/%d", job.ID, job.State, job.Attempts, job.MaxAttempts)
	if wait := job.RunAt.Sub(m.now); wait > 0 && !job.State.Finished() {
		text += fmt.Sprint(", due in ", wait)
	}
	return text
}

func (m *machine) restart() {
	var batch eventlog.Batch
	ok(m.t, m.live.Checkpoint(&batch))
	ok(m.t, m.log.Commit(&batch))
	ok(m.t, m.log.Read(func(r *eventlog.Reader) (err error) {
		m.live, err = projection.Restore(r)
		return err
	}))
}

func (m *machine) compareWithReplay() {
	ok(m.t, m.log.Read(func(r *eventlog.Reader) error {
		replica := projection.NewLive()
		for event, err := range r.Events(1) {
			ok(m.t, err)
			ok(m.t, replica.Apply(event, r))
		}
		seed := maphash.MakeSeed()
		if got, want := m.digest(m.live, r, seed), m.digest(replica, r, seed); got != want {
			return fmt.Errorf("the state differs from a replay:\n got %s\nwant %s", got, want)
		}
		return nil
	}))
}

func (m *machine) digest(live *projection.Live, archive projection.Archive, seed maphash.Seed) string {
	digest, err := live.Fingerprint()
	ok(m.t, err)
	for id := range live.LastJob() {
		row, err := live.Row(id+1, archive)
		ok(m.t, err)
		digest += fmt.Sprintf(" %x", row.Hash(seed))
	}
	return digest
}
