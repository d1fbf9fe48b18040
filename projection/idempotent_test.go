package projection_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/projection"
)

var ok = expect.OK

// A machine is the state machine on a real log, with no engine around it.
type machine struct {
	t    *testing.T
	log  *eventlog.Log
	live *projection.Live
	now  time.Time
}

func newMachine(t *testing.T) *machine {
	path := filepath.Join(t.TempDir(), "q.db")
	ok(t, eventlog.Create(path))
	log, err := eventlog.Open(path)
	ok(t, err)
	t.Cleanup(func() { ok(t, log.Close()) })
	return &machine{t, log, projection.NewLive(), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// keyedJob has a key of its own, in no order.
func keyedJob(n int) projection.NewJob {
	return projection.NewJob{Task: "t", Idempotent: fmt.Sprint(n * 7919 % 1_000_003)}
}

// enqueueKeyed commits the jobs from first up to end, with a checkpoint.
func (m *machine) enqueueKeyed(first, end int) {
	var jobs []projection.NewJob
	for n := first; n < end; n++ {
		jobs = append(jobs, keyedJob(n))
	}
	var batch eventlog.Batch
	ok(m.t, m.log.Read(func(r *eventlog.Reader) (err error) {
		d := &projection.Decider{Live: m.live, Archive: r, Batch: &batch, Now: m.now}
		defer d.End()
		_, err = d.Enqueue(jobs)
		return err
	}))
	ok(m.t, m.live.Checkpoint(&batch))
	ok(m.t, m.log.Commit(&batch))
}

func TestIdempotencyKeysSurviveACrashAtAnyPointOfTheirFiling(t *testing.T) {
	const each, step = 8192, 97
	m := newMachine(t)
	for end := each; end <= 20*each; end += each {
		m.enqueueKeyed(end-each, end)
		crashed := *m
		ok(t, m.log.Read(func(r *eventlog.Reader) (err error) {
			crashed.live, err = projection.Restore(r)
			return err
		}))
		for name, m := range map[string]*machine{"running": m, "restored": &crashed} {
			ok(t, m.log.Read(func(r *eventlog.Reader) error {
				for n := 0; n < end; n += step {
					d := &projection.Decider{Live: m.live, Archive: r, Batch: new(eventlog.Batch), Now: m.now}
					receipt, err := d.Enqueue([]projection.NewJob{keyedJob(n)})
					if err != nil || receipt.IDs[0] != int64(n+1) {
						return fmt.Errorf("%s, after %d jobs: the key of job %d gave %v, %w", name, end, n+1, receipt.IDs, err)
					}
				}
				return nil
			}))
		}
	}
	if end := m.live.FiledKeysEnd(); end < 8*each {
		t.Errorf("keys are filed only up to event %d", end)
	}
}
