package conformance_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAKeptJobKeepsItsParentsResults(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(), request(queue.AfterEntries(0)), request(queue.AfterEntries(1)))
		var results []int64
		broken := true
		w := q.workerFor("task", func(ctx context.Context, job *rawJob) (err error) {
			if job.ID == 3 && broken {
				return worker.Permanent(errBoom)
			}
			results, err = worker.ParentResults[int64](ctx, job)
			return errors.Join(err, job.SetResult(job.ID*10))
		})
		q.drain(w)
		q.prune(1) // Only the grandparent.
		q.ok(q.Compact(q.ctx))
		q.prune(0)
		broken = false
		q.ok(q.Retry(q.ctx, 3))
		q.drain(w)
		equal(t, "the parent's result", results, []int64{20})
		q.prune(2)
	})
}

func TestOnePruneTakesACancelledChain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		chain := []queue.Request{request()}
		for i := range 1200 {
			chain = append(chain, request(queue.AfterEntries(i)))
		}
		q.enqueueAll(chain...)
		q.ok(q.Cancel(q.ctx, 1))
		equal(t, "jobs counted", q.pruned(queue.PruneOptions{DryRun: true}), 1201)
		q.prune(1201)
	}, checkpointEvery(1000))
}

func TestAHandlerThatFinishesAfterACancelLeavesItsOutcome(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 2)
		q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error {
			err := errors.Join(q.Cancel(q.ctx, job.ID), job.SetResult("receipt-7"))
			if job.ID == 2 {
				return errBoom
			}
			return err
		}))
		q.expectIn(queue.Cancelled, 1, 2)
		success, failure := q.history(1)[3], q.history(2)[3]
		equal(t, "the success", string(success.Note)+string(success.Result), `succeeded"receipt-7"`)
		equal(t, "the failure", string(failure.Note)+failure.Error, "failed"+errBoom.Error())
		q.expectFinding(1, "cancelled", "succeeded")
	})
}

func TestJitterHoldsAtTheLimit(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, base := range []time.Duration{time.Minute, 59 * time.Second} {
			q.enqueueAll(slices.Repeat([]queue.Request{request(queue.Backoff(base, time.Minute))}, 20)...)
		}
		q.drain(q.workerFor("task", func(context.Context, *rawJob) error { return errBoom }))
		waits := map[time.Duration]bool{}
		for _, job := range q.allJobs() {
			wait := job.RunAt.Sub(epoch)
			waits[wait] = true
			if wait > time.Minute || wait < 53*time.Second {
				t.Errorf("job %d waits %s", job.ID, wait)
			}
		}
		equal(t, "different waits", len(waits), 40)
	}, jitter(rand.Float64))
}

func TestWaitingCountsFromWhenAJobCouldHaveRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.ok(q.Pause(q.ctx, "paused"))
		q.enqueueAll(request(queue.Delay(6*time.Hour)), queue.Request{Task: "child", Options: []queue.Option{queue.AfterEntries(0), queue.InQueue("children")}},
			request(queue.InQueue("paused")))
		q.advance(6 * time.Hour)
		q.drain(q.workerFor("task", succeed, worker.Queues("default")))
		q.ok(q.Resume(q.ctx, "paused"))
		q.enqueue("task", nil, queue.RunAt(epoch))
		q.restart()
		q.advance(time.Minute)
		for _, stats := range []queue.Stats{q.stats(), q.statsAt(queue.AtTime(q.now()))} {
			for _, name := range []string{"default", "children", "paused"} {
				equal(t, "the oldest due in "+name, stats.Queues[name].OldestDue.Duration(), time.Minute)
			}
		}
	})
}

func TestADeployCanChangeASchemaAndItsSchedule(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		setSchema := func(field string) { q.ok(q.SetSchema(q.ctx, "task", []byte(`{"required":["`+field+`"]}`))) }
		setSchedule := func(field string) error {
			return q.SetSchedule(q.ctx, queue.Schedule{Name: "sync", Cron: "@hourly", Job: queue.Request{Task: "task", Payload: map[string]int{field: 1}}})
		}
		setSchema("user")
		q.ok(setSchedule("user"))
		fails(t, setSchedule("account"), queue.ErrInvalid, "set the schema first")
		setSchema("account")
		q.stayDown(3 * time.Hour)
		contains(t, q.settings().Schedules[0].Held, "account")
		equal(t, "jobs while it is held", len(q.allJobs()), 0)
		q.ok(setSchedule("account"))
		q.advance(0)
		equal(t, "the make-up run", string(q.get(1).Payload), `{"account":1}`)
		equal(t, "jobs", len(q.allJobs()), 1)
	})
}

func TestCountersNeverFall(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		for round := range int64(3) {
			jobs := q.enqueueAll(request(), request())
			q.runDue(jobs[0].ID)
			q.pruned(queue.PruneOptions{Dead: true})
			q.restart()
			q.ok(q.Compact(q.ctx))
			measured, err := q.Measurements(q.ctx)
			q.ok(err)
			equal(t, "failures", measured.Failures[queue.CauseError], round+1)
			equal(t, "finished", []int64{measured.Tasks[0].Succeeded, measured.Tasks[0].Dead}, []int64{round + 1, round + 1})
		}
	})
}
