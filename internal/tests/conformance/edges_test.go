package conformance_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAKeptJobKeepsItsParentsResults(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(), request(queue.AfterEntries(0)), request(queue.AfterEntries(1)))
		var results []int64
		broken := true
		w := q.WorkerFor("task", func(ctx context.Context, job *rawJob) (err error) {
			if job.ID == 3 && broken {
				return worker.Permanent(errBoom)
			}
			results, err = worker.ParentResults[int64](ctx, job)
			return errors.Join(err, job.SetResult(job.ID*10))
		})
		q.Drain(w)
		q.prune(1) // Only the grandparent.
		q.OK(q.Compact(q.Ctx))
		q.prune(0)
		broken = false
		q.OK(q.Retry(q.Ctx, 3))
		q.Drain(w)
		expect.Equal(t, "the parent's result", results, []int64{20})
		q.prune(2)
	})
}

func TestOnePruneTakesACancelledChain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		chain := []queue.Request{request()}
		for i := range 1200 {
			chain = append(chain, request(queue.AfterEntries(i)))
		}
		q.MustEnqueueMany(chain...)
		q.OK(q.Cancel(q.Ctx, 1))
		expect.Equal(t, "jobs counted", q.MustPrune(queue.PruneOptions{DryRun: true}), 1201)
		q.prune(1201)
	}, testqueue.CheckpointEvery(1000))
}

func TestAHandlerThatFinishesAfterACancelLeavesItsOutcome(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 2)
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			err := errors.Join(q.Cancel(q.Ctx, job.ID), job.SetResult("receipt-7"))
			if job.ID == 2 {
				return errBoom
			}
			return err
		}))
		q.expectIn(queue.Cancelled, 1, 2)
		success, failure := q.MustHistory(1)[3], q.MustHistory(2)[3]
		expect.Equal(t, "the success", string(success.Note)+string(success.Result), `succeeded"receipt-7"`)
		expect.Equal(t, "the failure", string(failure.Note)+failure.Error, "failed"+errBoom.Error())
		q.expectFinding(1, "cancelled", "succeeded")
	})
}

func TestJitterHoldsAtTheLimit(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, base := range []time.Duration{time.Minute, 59 * time.Second} {
			q.MustEnqueueMany(slices.Repeat([]queue.Request{request(queue.Backoff(base, time.Minute))}, 20)...)
		}
		q.Drain(q.WorkerFor("task", func(context.Context, *rawJob) error { return errBoom }))
		waits := map[time.Duration]bool{}
		for _, job := range q.allJobs() {
			wait := job.RunAt.Sub(epoch)
			waits[wait] = true
			if wait > time.Minute || wait < 53*time.Second {
				t.Errorf("job %d waits %s", job.ID, wait)
			}
		}
		expect.Equal(t, "different waits", len(waits), 40)
	}, jitter(rand.Float64))
}

func TestWaitingCountsFromWhenAJobCouldHaveRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.OK(q.Pause(q.Ctx, "paused"))
		q.MustEnqueueMany(request(queue.Delay(6*time.Hour)), queue.Request{Task: "child", Options: []queue.Option{queue.AfterEntries(0), queue.InQueue("children")}},
			request(queue.InQueue("paused")))
		q.Advance(6 * time.Hour)
		q.Drain(q.WorkerFor("task", succeed, worker.Queues("default")))
		q.OK(q.Resume(q.Ctx, "paused"))
		q.MustEnqueue("task", nil, queue.RunAt(epoch))
		q.Restart()
		q.Advance(time.Minute)
		for _, stats := range []queue.Stats{q.MustStats(), q.statsAt(queue.AtTime(q.Now()))} {
			for _, name := range []string{"default", "children", "paused"} {
				expect.Equal(t, "the oldest due in "+name, stats.Queues[name].OldestDue.Duration(), time.Minute)
			}
		}
	})
}

func TestADeployCanChangeASchemaAndItsSchedule(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		setSchema := func(field string) { q.OK(q.SetSchema(q.Ctx, "task", []byte(`{"required":["`+field+`"]}`))) }
		setSchedule := func(field string) error {
			return q.SetSchedule(q.Ctx, queue.Schedule{Name: "sync", Cron: "@hourly", Job: queue.Request{Task: "task", Payload: map[string]int{field: 1}}})
		}
		setSchema("user")
		q.OK(setSchedule("user"))
		expect.Fails(t, setSchedule("account"), queue.ErrInvalid, "set the schema first")
		setSchema("account")
		q.StayDown(3 * time.Hour)
		expect.Contains(t, q.MustSettings().Schedules[0].Held, "account")
		expect.Equal(t, "jobs while it is held", len(q.allJobs()), 0)
		q.OK(setSchedule("account"))
		q.Advance(0)
		expect.Equal(t, "the make-up run", string(q.MustGet(1).Payload), `{"account":1}`)
		expect.Equal(t, "jobs", len(q.allJobs()), 1)
	})
}

func TestCountersNeverFall(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		for round := range int64(3) {
			jobs := q.MustEnqueueMany(request(), request())
			q.runDue(jobs[0].ID)
			q.MustPrune(queue.PruneOptions{Dead: true})
			q.Restart()
			q.OK(q.Compact(q.Ctx))
			measured, err := q.Measurements(q.Ctx)
			q.OK(err)
			expect.Equal(t, "failures", measured.Failures[queue.CauseError], round+1)
			expect.Equal(t, "finished", []int64{measured.Tasks[0].Succeeded, measured.Tasks[0].Dead}, []int64{round + 1, round + 1})
		}
	})
}
