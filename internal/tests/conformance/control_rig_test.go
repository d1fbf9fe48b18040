package conformance_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// eachRestart runs test in each mode twice, so that q.restart rebuilds the state
// both from one checkpoint at the end and from many along the way.
func eachRestart(t *testing.T, test func(*testing.T, *rig), options ...queue.OpenOption) {
	t.Parallel()
	t.Run("few checkpoints", func(t *testing.T) { eachMode(t, test, options...) })
	t.Run("many checkpoints", func(t *testing.T) { eachMode(t, test, append(options, checkpointEvery(2))...) })
}

func request(options ...queue.Option) queue.Request {
	return queue.Request{Task: "task", Options: options}
}

func (q *rig) enqueueAll(requests ...queue.Request) []queue.Job {
	q.t.Helper()
	jobs, err := q.EnqueueMany(q.ctx, requests)
	q.ok(err)
	return jobs
}

// runDue runs the due jobs of "task" one at a time, and returns their ids in that
// order. The jobs named as dying end dead.
func (q *rig) runDue(dying ...int64) (order []int64) {
	q.t.Helper()
	q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error {
		order = append(order, job.ID)
		if slices.Contains(dying, job.ID) {
			return worker.Permanent(errBoom)
		}
		return nil
	}, worker.Concurrency(1)))
	return order
}

func (q *rig) expectRuns(want ...int64) {
	q.t.Helper()
	equal(q.t, "the jobs that ran", q.runDue(), want)
}

func (q *rig) expectIn(state queue.State, want ...int64) {
	q.t.Helper()
	equal(q.t, "the jobs that are "+string(state), ids(q.list(queue.Filter{State: state})), want)
}

// expectFinding looks for a reason with the given code in a job's explanation.
func (q *rig) expectFinding(id int64, code string, parts ...string) {
	q.t.Helper()
	explanation, err := q.Explain(q.ctx, id)
	q.ok(err)
	i := slices.IndexFunc(explanation.Findings, func(f queue.Finding) bool { return f.Code == code })
	if i < 0 {
		q.t.Errorf("the explanation lacks %q: %+v", code, explanation)
		return
	}
	contains(q.t, explanation.Findings[i].Why, parts...)
}

func (q *rig) settings() queue.Settings {
	q.t.Helper()
	settings, err := q.Settings(q.ctx)
	q.ok(err)
	return settings
}

// advance moves the clock, and returns once the queue has caught up with it.
func (q *rig) advance(d time.Duration) {
	q.t.Helper()
	q.clock.Advance(d)
	q.enqueueAll()
}

// stayDown lets time pass while nothing has the queue open.
func (q *rig) stayDown(d time.Duration) {
	q.t.Helper()
	q.ok(q.Close())
	q.ok(q.stopHost())
	q.clock.Advance(d)
	q.host()
	q.connect()
	q.advance(0)
}

func (q *rig) prune(want int64) {
	q.t.Helper()
	pruned, err := q.Prune(q.ctx, queue.PruneOptions{})
	q.ok(err)
	equal(q.t, "jobs pruned", pruned, want)
}

// badNames are refused as any name or key, each for the reason that it is listed under.
var badNames = map[string]string{"empty": "", "255": strings.Repeat("n", 256), "UTF-8": "\xff", "control": "a\x00b"}
