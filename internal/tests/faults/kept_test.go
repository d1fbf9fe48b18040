//go:build linux

package faults_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// A tally counts the acknowledgements that were checked.
type tally struct{ jobs, completions int }

func (t tally) String() string {
	return fmt.Sprintf("%d acknowledged jobs and %d completions were checked", t.jobs, t.completions)
}

func (t *tally) add(other tally) {
	t.jobs, t.completions = t.jobs+other.jobs, t.completions+other.completions
}

// expectKept verifies the queue without writing to it, and finds in it each job and
// completion that a child was told of. Only a job that the log calls pruned may be gone.
func expectKept(t *testing.T, path string, remarks []child.Remark) (checked tally) {
	t.Helper()
	q, err := queue.Open(path, queue.ReadOnly())
	expect.OK(t, err)
	defer q.Close()
	expect.OK(t, q.Verify(t.Context()))
	jobs, pruned := map[int64]queue.Job{}, map[int64]bool{}
	for _, job := range jobsOf(t, q) {
		jobs[job.ID] = job
	}
	for event, err := range q.Events(t.Context(), 0, queue.Kept(), queue.OfKind(queue.EventPruned)) {
		expect.OK(t, err)
		for id := range event.Pruned.All() {
			pruned[id] = true
		}
	}
	for _, r := range remarks {
		var o order
		job := jobs[r.Job]
		switch r.Kind {
		case enqueued:
			checked.jobs++
			if !pruned[r.Job] && (json.Unmarshal(job.Payload, &o) != nil || o.Name != r.Text) {
				t.Fatalf("LOST: job %d was acknowledged as %q, and now is %q", r.Job, r.Text, o.Name)
			}
		case succeeded:
			checked.completions++
			if !pruned[r.Job] && job.State != queue.Succeeded {
				t.Fatalf("LOST: job %d was shown as succeeded, and now is %q", r.Job, job.State)
			}
		}
	}
	return checked
}
