package conformance_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q *rig) explanation(id int64) (codes, sentences string) {
	q.T.Helper()
	explanation := q.MustExplain(id)
	job := q.MustGet(id)
	expect.Equal(q.T, "the job explained", []any{explanation.ID, explanation.Task, explanation.State}, []any{id, job.Task, job.State})
	for _, finding := range explanation.Findings {
		codes, sentences = codes+" "+finding.Code, sentences+finding.Why+" "+finding.Next+"\n"
	}
	return strings.TrimSpace(codes), sentences
}

// expectReasons compares the codes of a job's findings with a line like "failed not_due".
func (q *rig) expectReasons(id int64, want string, phrases ...string) {
	q.T.Helper()
	codes, sentences := q.explanation(id)
	expect.Equal(q.T, "the reasons in\n"+sentences, codes, want)
	expect.Contains(q.T, sentences, phrases...)
}

func TestExplainSaysHowAJobEnded(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, outcome := range []error{nil, errBoom, worker.Permanent(errBoom)} {
			q.MustEnqueue("task", nil, queue.MaxAttempts(2), queue.Backoff(0, 0))
			q.Drain(q.WorkerFor("task", testqueue.Returning(outcome)))
		}
		q.MustEnqueue("task", nil)
		q.MustEnqueue("task", nil, queue.After(4))
		q.OK(q.Cancel(q.Ctx, 4))
		q.Clock.Advance(90 * time.Minute)

		q.expectReasons(1, "succeeded", "attempt 1", "2030-03-04T05:06:07Z (1h30m ago)")
		q.expectReasons(2, "out_of_attempts", "the last of 2", "boom", "rewindq retry 2")
		q.expectReasons(3, "permanent", "attempt 1", "boom", "rewindq retry 3")
		q.expectReasons(4, "cancelled", "rewindq retry 4")
		q.expectReasons(5, "parent_cancelled", "job 4")
		expect.Fails(t, expect.ErrorOf(q.Explain(q.Ctx, 6)), queue.ErrNotFound)
	})
}

func TestExplainSaysWhenAJobIsDue(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		for _, outcome := range []error{errBoom, worker.Snooze(time.Hour)} {
			q.MustEnqueue("task", nil)
			q.RunOnce(q.WorkerFor("task", testqueue.Returning(outcome)))
		}
		q.MustEnqueue("task", nil, queue.Delay(72*time.Hour))
		q.AwaitWorkers(0)
		q.expectReasons(1, "failed not_due no_worker", "Attempt 1 of 3 failed: boom", "(in 5s)", "rewindq retry 1")
		q.expectReasons(2, "not_due no_worker", "snoozed", "(in 1h)")
		q.expectReasons(3, "not_due no_worker", "2030-03-07T05:06:07Z (in 3d)")

		q.Clock.Advance(time.Hour)
		q.expectReasons(1, "failed no_worker due", "none has been seen since 2030-03-04T05:06:07Z (1h ago)")
		q.expectReasons(2, "no_worker behind", "behind 1 job.")
	})
}

func TestExplainSaysWhichWorkerIsMissing(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("tsak", nil, queue.InQueue("typos"))
		q.expectReasons(1, "unknown_task due", `"tsak"`, "spelling")
		q.MustEnqueue("task", nil, queue.InQueue("mail"))
		q.Start(q.WorkerFor("task", succeed, worker.Queues("other")))
		q.AwaitWorkers(1)
		q.expectReasons(2, "no_worker due", `serves queue "mail"`)
	})
}

func TestExplainCountsTheJobsAhead(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.EnqueueN("task", 5)
		g, _ := q.startGate("task", worker.Concurrency(1))
		expect.Receive(q.T, g.started)
		q.expectReasons(2, "due workers_busy", "1 running job")
		q.expectReasons(5, "behind workers_busy", "behind 3 jobs")
		q.MustEnqueue("task", nil, queue.Priority(1))
		q.MustEnqueue("task", nil, queue.Priority(1), queue.Delay(time.Hour))
		q.expectReasons(5, "behind workers_busy", "behind 4 jobs")
	})
}

func TestExplainFollowsAHandlerThatWillNotStop(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Timeout(time.Minute))
		g, _ := q.startGate("task")
		expect.Receive(q.T, g.started)
		q.expectReasons(1, "running", "Attempt 1 of 3 began on worker w", "rewindq cancel 1")
		q.Clock.Advance(2 * time.Minute)
		q.expectReasons(1, "running past_timeout", "timeout of 1m0s")
		q.OK(q.Cancel(q.Ctx, 1))
		q.expectReasons(1, "cancelled handler_running", "on worker w.")
		q.OK(q.Retry(q.Ctx, 1))
		codes, sentences := q.explanation(1)
		expect.Contains(q.T, codes+sentences, "handler_running", "on worker w.")
	})
}

func TestExplainNoticesASilentWorker(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.EnqueueN("task", 2)
		frozen := projection.WorkerInfo{ID: "frozen", Name: "frozen", Tasks: []string{"task"}, Concurrency: 2}
		q.OK(testqueue.Backend(q.Queue).Do(q.Ctx, &backend.Exchange{Worker: frozen, Turn: 1, Free: 1}))
		expect.Eventually(q.T, "the worker is silent", func() bool { return q.MustWorkers()[0].Silent }) // Silence is in real time.
		q.expectReasons(1, "running worker_silent", "silent since")
		q.expectReasons(2, "worker_silent due", "(1 worker)")
	}, func(c *backend.Config) { c.Lease = expect.HangAfter })
}

func TestExplainKnowsOfDeadWorkers(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("task", false)
		q.Address = q.Path // A remote worker's death would show only after its lease.
		for range 2 {
			q.killDuring(oneJob)
			q.AwaitWorkers(0)
		}
		q.Restart()
		q.expectReasons(1, "failed no_worker due suspect", "process ended", "starts no other job")
	})
}

func TestExplainSaysThatNobodyServesACopy(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		g, _ := q.startGate("task")
		expect.Receive(q.T, g.started)
		q.openAlso(q.backUp(q.Queue), queue.ReadOnly()).expectReasons(1, "running worker_gone", "no process is serving")
	})
}

func TestExplainNamesTheParents(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		for _, outcome := range []error{nil, worker.Permanent(errBoom), errBoom} {
			q.MustEnqueue("task", nil)
			q.RunOnce(q.WorkerFor("task", testqueue.Returning(outcome)))
		}
		q.MustEnqueue("task", nil, queue.After(1, 2, 3))
		q.expectReasons(4, "waiting parent_dead parent_pending", "2 of its 3 parents", "rewindq retry 2", "job 3, which is retrying")
	})
}

func TestExplainNamesWhatHoldsAJobBack(t *testing.T) {
	t.Parallel()
	key := []queue.Option{queue.Key("k")}
	for reasons, c := range map[string]struct {
		limit   queue.Limit
		options []queue.Option
		job     int64 // of three, the first of which is running
		phrase  string
	}{
		"queue_concurrency":     {queue.Limit{Concurrency: 1}, nil, 2, "limit of 1 running job"},
		"queue_rate":            {queue.Limit{Rate: 1, Per: time.Hour}, nil, 2, "1 per 1h0m0s until 2030-03-04T06:06:07Z"},
		"key_running":           {queue.Limit{}, key, 2, `key "k" is held by job 1`},
		"key_running key_order": {queue.Limit{}, key, 3, `behind 1 job of its key "k", the first of which is job 2`},
		"key_rate":              {queue.Limit{PerKey: true, Concurrency: 2, Rate: 1, Per: time.Hour}, key, 2, "until 2030-03-04T06:06:07Z"},
	} {
		t.Run(reasons, func(t *testing.T) {
			eachMode(t, func(_ *testing.T, q *rig) {
				q.OK(q.SetLimit(q.Ctx, queue.DefaultQueue, c.limit))
				q.EnqueueN("task", 3, c.options...)
				g, _ := q.startGate("task")
				expect.Receive(q.T, g.started)
				q.expectReasons(c.job, reasons, c.phrase)
			})
		})
	}
}

func TestExplainCountsOnlyJobsThatCanStartFirst(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.OK(q.Pause(q.Ctx, "resting"))
		q.EnqueueN("task", 3, queue.InQueue("resting"))
		q.OK(q.SetLimit(q.Ctx, "slow", queue.Limit{Rate: 1, Per: time.Hour}))
		q.EnqueueN("task", 3, queue.InQueue("slow"))
		q.MustEnqueue("task", nil)
		g, _ := q.startGate("task", worker.Concurrency(1))
		expect.Receive(q.T, g.started)
		q.expectReasons(1, "paused workers_busy", `"resting" is paused`, "rewindq resume")
		q.expectReasons(7, "due workers_busy", "no job is ahead")
	})
}
