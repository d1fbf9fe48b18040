package conformance_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// eachRestart runs test in each mode twice, so that q.Restart rebuilds the state
// both from one checkpoint at the end and from many along the way.
func eachRestart(t *testing.T, test func(*testing.T, *rig), options ...queue.OpenOption) {
	t.Parallel()
	t.Run("few checkpoints", func(t *testing.T) { eachMode(t, test, options...) })
	t.Run("many checkpoints", func(t *testing.T) { eachMode(t, test, append(options, testqueue.CheckpointEvery(2))...) })
}

func request(options ...queue.Option) queue.Request {
	return queue.Request{Task: "task", Options: options}
}

// runDue runs the due jobs of "task" one at a time, and returns their ids in that
// order. The jobs named as dying end dead.
func (q *rig) runDue(dying ...int64) (order []int64) {
	q.T.Helper()
	q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
		order = append(order, job.ID)
		if slices.Contains(dying, job.ID) {
			return worker.Permanent(errBoom)
		}
		return nil
	}, worker.Concurrency(1)))
	return order
}

func (q *rig) expectRuns(want ...int64) {
	q.T.Helper()
	expect.Equal(q.T, "the jobs that ran", q.runDue(), want)
}

func (q *rig) expectIn(state queue.State, want ...int64) {
	q.T.Helper()
	expect.Equal(q.T, "the jobs that are "+string(state), ids(q.MustList(queue.Filter{State: state})), want)
}

// expectFinding looks for a reason with the given code in a job's explanation.
func (q *rig) expectFinding(id int64, code string, parts ...string) {
	q.T.Helper()
	explanation := q.MustExplain(id)
	i := slices.IndexFunc(explanation.Findings, func(f queue.Finding) bool { return f.Code == code })
	if i < 0 {
		q.T.Errorf("the explanation lacks %q: %+v", code, explanation)
		return
	}
	expect.Contains(q.T, explanation.Findings[i].Why, parts...)
}

func (q *rig) prune(want int64) {
	q.T.Helper()
	expect.Equal(q.T, "jobs pruned", q.MustPrune(queue.PruneOptions{}), want)
}

// badNames are refused as any name or key, each for the reason that it is listed under.
var badNames = map[string]string{"empty": "", "255": strings.Repeat("n", 256), "UTF-8": "\xff", "control": "a\x00b"}
