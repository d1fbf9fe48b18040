package checkpoint_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/txn"
)

// A machine is the state machine on a real log, with no engine around it.
type machine struct {
	t    *testing.T
	log  *store.File
	live *checkpoint.Live
	now  time.Time
}

func newMachine(t *testing.T) *machine {
	path := filepath.Join(t.TempDir(), "q.db")
	expect.OK(t, store.Create(path))
	log, err := store.Open(path)
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, log.Close()) })
	return &machine{t, log, checkpoint.New(), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (m *machine) begin(r archive.Reader, batch *store.Batch) *txn.Txn {
	t := &txn.Txn{Batch: batch}
	t.Reset(m.live, r, m.now)
	return t
}

// keyedJob has a key of its own, in no order.
func keyedJob(n int) rules.NewJob {
	return rules.NewJob{Spec: eventlog.Spec{Task: "t", Idempotent: fmt.Sprint(n * 7919 % 1_000_003)}}
}

// enqueueKeyed commits the jobs from first up to end, with a checkpoint.
func (m *machine) enqueueKeyed(first, end int) {
	var jobs []rules.NewJob
	for n := first; n < end; n++ {
		jobs = append(jobs, keyedJob(n))
	}
	var batch store.Batch
	expect.OK(m.t, archive.Of(m.log)(func(r archive.Reader) (err error) {
		d := m.begin(r, &batch)
		defer d.End()
		_, err = d.Enqueue(jobs)
		return err
	}))
	expect.OK(m.t, archive.Of(m.log)(func(r archive.Reader) error { return m.live.Checkpoint(r, &batch) }))
	expect.OK(m.t, m.log.Commit(&batch))
}

func TestIdempotencyKeysSurviveACrashWhileTheyAreBeingStored(t *testing.T) {
	const each, step = 8192, 97
	m := newMachine(t)
	for end := each; end <= 20*each; end += each {
		m.enqueueKeyed(end-each, end)
		crashed := *m
		expect.OK(t, archive.Of(m.log)(func(r archive.Reader) (err error) {
			crashed.live, err = checkpoint.Restore(r)
			return err
		}))
		for name, m := range map[string]*machine{"running": m, "restored": &crashed} {
			expect.OK(t, archive.Of(m.log)(func(r archive.Reader) error {
				for n := 0; n < end; n += step {
					receipt, err := m.begin(r, new(store.Batch)).Enqueue([]rules.NewJob{keyedJob(n)})
					if err != nil || receipt.IDs[0] != int64(n+1) {
						return fmt.Errorf("%s, after %d jobs: the key of job %d gave %v, %w", name, end, n+1, receipt.IDs, err)
					}
				}
				return nil
			}))
		}
	}
	if end := m.live.StoredKeysEnd(); end < 8*each {
		t.Errorf("keys are stored only up to event %d", end)
	}
}
