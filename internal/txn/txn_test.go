package txn_test

import (
	"errors"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/txn"
)

// countingState counts the rules' looks at a job's children.
type countingState struct {
	rules.State
	looks int
}

func (s *countingState) Children(id int64) []*index.Job {
	s.looks++
	return s.State.Children(id)
}

func TestACancelStopsAtOnceInABrokenCommit(t *testing.T) {
	const layers = 12
	tx := &txn.Txn{Batch: new(store.Batch)}
	tx.Reset(checkpoint.New(), archive.Reader{}, time.Now())
	jobs := []rules.NewJob{{}, {}}
	for layer := range layers { // Each job waits for both of the layer before.
		child := rules.NewJob{AfterEntries: []int{2 * layer, 2*layer + 1}}
		jobs = append(jobs, child, child)
	}
	_, err := tx.Enqueue(jobs)
	expect.OK(t, err)
	tx.End()

	state := &countingState{State: tx.Rules.State}
	tx.Rules.State = state
	tx.Broken = errors.New("an earlier command met damage")
	tx.Command(tx.Rules.Cancel(1))
	if state.looks > len(jobs) {
		t.Errorf("the children of %d jobs were looked up %d times", len(jobs), state.looks)
	}
}
