package conformance_test

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type email struct {
	To string `json:"to"`
}

var sendEmail = queue.NewTask[email]("send_email")

func TestATypedJobRunsFromEnqueueToResult(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		job, err := sendEmail.Enqueue(q.Ctx, q.Queue, email{To: "a@example.com"})
		q.OK(err)
		want := queue.Job{
			ID: 1, State: queue.Queued, CreatedAt: epoch, RunAt: epoch, UpdatedAt: epoch, UID: job.UID,
			Spec: queue.Spec{
				Task: "send_email", Queue: "default", Payload: json.RawMessage(`{"to":"a@example.com"}`), MaxAttempts: 3,
				Backoff: eventlog.Backoff{Base: queue.Seconds(5 * time.Second), Limit: queue.Seconds(time.Hour)},
			},
		}
		expect.Equal(t, "the job returned", job, want)
		expect.Equal(t, "the job stored", q.MustGet(1), want)

		q.Clock.Advance(time.Minute)
		w := q.NewWorker(worker.Name("mailer"))
		worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[email]) error {
			q.Clock.Advance(time.Second)
			return job.SetResult([]any{job.ID, job.Task, job.Queue, job.Attempt, job.MaxAttempts, job.Payload.To})
		})
		expect.Equal(t, "a job ran", q.RunOnce(w), true)
		want.State, want.Attempts, want.Worker = queue.Succeeded, 1, "mailer"
		want.StartedAt, want.FinishedAt, want.UpdatedAt = epoch.Add(time.Minute), q.Now(), q.Now()
		want.Result = json.RawMessage(`[1,"send_email","default",1,3,"a@example.com"]`)
		expect.Equal(t, "the finished job", q.MustGet(1), want)

		q.Restart()
		expect.Equal(t, "the job after a restart", q.MustGet(1), want)
		expect.Equal(t, "the next id", q.MustEnqueue("other", nil).ID, 2)
	})
}

func TestAJobsOptionsOverrideItsTasks(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		task := queue.NewTask[int]("task", queue.MaxAttempts(10), queue.Priority(4), queue.InQueue("slow"), queue.Delay(time.Hour))
		tomorrow := epoch.Add(24 * time.Hour)
		_, err := task.Enqueue(q.Ctx, q.Queue, 0, queue.Priority(0), queue.RunAt(tomorrow.In(time.FixedZone("east", 7200))))
		q.OK(err)
		_, err = task.EnqueueMany(q.Ctx, q.Queue, []int{0}, queue.MaxAttempts(1), queue.InQueue("fast"))
		q.OK(err)
		_, err = task.Enqueue(q.Ctx, q.Queue, 0)
		q.OK(err)
		for id, want := range map[int64][]any{
			1: {10, 0, "slow", tomorrow},
			2: {1, 4, "fast", epoch.Add(time.Hour)},
			3: {10, 4, "slow", epoch.Add(time.Hour)},
		} {
			job := q.MustGet(id)
			expect.Equal(t, "attempts, priority, queue and run time", []any{job.MaxAttempts, job.Priority, job.Queue, job.RunAt}, want)
		}
	})
}

func TestEnqueueManyStoresAMixedBatchInOneCommit(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		jobs, err := q.EnqueueMany(q.Ctx, []queue.Request{
			sendEmail.Request(email{To: "a"}, queue.Priority(2)),
			{Task: "resize", Payload: []int{1, 2}, Options: []queue.Option{queue.InQueue("images")}},
		})
		q.OK(err)
		expect.Equal(t, "commits", q.Commits.Load(), 1)
		expect.Equal(t, "the jobs returned", jobs, q.MustList(queue.Filter{}))
		expect.Equal(t, "their settings", []any{jobs[0].Task, jobs[0].Priority, jobs[1].Queue, string(jobs[1].Payload)},
			[]any{"send_email", 2, "images", "[1,2]"})
	})
}

func TestAnEmptyBatchStoresNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		jobs, err := q.EnqueueMany(q.Ctx, nil)
		q.OK(err)
		expect.Equal(t, "jobs", len(jobs), 0)
		expect.Equal(t, "commits", q.Commits.Load(), 0)
	})
}

func TestConcurrentCallersEachGetTheirOwnJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		returned := make([]queue.Job, 200)
		var callers sync.WaitGroup
		for i := range returned {
			callers.Go(func() {
				var err error
				returned[i], err = q.Enqueue(q.Ctx, "task", i)
				if err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		slices.SortFunc(returned, func(a, b queue.Job) int { return int(a.ID - b.ID) })
		expect.Equal(t, "ids", ids(returned), upTo(200))
		expect.Equal(t, "jobs", q.MustList(queue.Filter{}), returned)
	})
}
