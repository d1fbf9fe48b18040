package worker_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnIdleWorkerStopsAtOnce(t *testing.T) {
	withRig(t, func(_ *testing.T, q rig) { q.expectStopIn(q.start(q.newWorker(untilStopped)), 0) })
}

func TestHowAnAttemptEndsDuringAShutdown(t *testing.T) {
	const late = 25*time.Second + time.Millisecond
	for name, c := range map[string]struct {
		handler handler
		took    time.Duration
		want    string
	}{
		"success in the grace":      {deafFor(time.Second, nil), time.Second, "succeeded"},
		"an error in the grace":     {deafFor(time.Second, errBoom), time.Second, "failed:error"},
		"giving way in the grace":   {deafFor(time.Second, worker.ErrShutdown), time.Second, "released:shutdown"},
		"stopped after the grace":   {untilStopped, 25 * time.Second, "released:shutdown"},
		"an error after the grace":  {deafFor(late, errBoom), late, "released:shutdown"},
		"success after the grace":   {deafFor(late, nil), late, "succeeded"},
		"a verdict after the grace": {deafFor(late, worker.Permanent(errBoom)), late, "failed:error"},
		"snoozing after the grace":  {deafFor(late, worker.Snooze(time.Hour)), late, "released:snooze"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(_ *testing.T, q rig) {
				q.enqueue(2)
				q.expectStopIn(q.start(q.newWorker(c.handler, worker.Concurrency(1))), c.took)
				q.expectTimeline(1, "0s claimed, "+c.took.String()+" "+c.want)
				q.expectTimeline(2, "")
			})
		})
	}
}

func TestErrShutdownOutsideAShutdownIsAFailure(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		q.OK(q.newWorker(deafFor(0, worker.ErrShutdown)).Drain(t.Context()))
		q.expectTimeline(1, "0s claimed, 0s failed:error")
	})
}

func TestErrorsExactlyAtTheDeadlineAreEachRecordedOnce(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(200)
		q.expectStopIn(q.start(q.newWorker(deafFor(time.Second, errBoom), worker.Concurrency(200), worker.Grace(time.Second))), time.Second)
		jobs := q.MustList(queue.Filter{})
		expect.Equal(t, "jobs", len(jobs), 200)
		for _, job := range jobs {
			end := map[queue.State]string{queue.Queued: "released:shutdown", queue.Retrying: "failed:error"}[job.State]
			q.expectTimeline(job.ID, "0s claimed, 1s "+end)
		}
	})
}

func TestEndGraceCutsAShutdownShort(t *testing.T) {
	withRig(t, func(_ *testing.T, q rig) {
		q.enqueue(1)
		w := q.newWorker(untilStopped)
		stop := q.start(w)
		time.AfterFunc(3*time.Second, w.EndGrace)
		q.expectStopIn(stop, 3*time.Second)
	})
}

func TestADeafHandlerNeitherDelaysTheShutdownNorOverlapsItself(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		q.expectStopIn(q.start(q.newWorker(deafFor(time.Hour, errBoom))), worker.DefaultGrace+worker.DefaultStopTimeout)
		expect.Equal(t, "stacks recorded", len(q.notes(1, queue.NoteStack)), 1)

		stop := q.start(q.newWorker(deafFor(0, nil)))
		time.Sleep(time.Hour)
		q.expectStopIn(stop, 0)
		q.expectTimeline(1, "0s claimed, 1h0m0s released:shutdown, 1h0m0s claimed, 1h0m0s succeeded")
	})
}

func TestDrainAndRunOnceStopWithTheirContext(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		w := q.newWorker(untilStopped, worker.Grace(time.Second))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		expect.Fails(t, w.Drain(ctx), context.DeadlineExceeded)
		_, err := w.RunOnce(ctx)
		expect.Fails(t, err, context.DeadlineExceeded)
		q.expectTimeline(1, "0s claimed, 1m1s released:shutdown")
	})
}

func TestRunSaysSoIfItStopsWithAnOutcomeUnstored(t *testing.T) {
	var broken atomic.Bool
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		stop := q.start(q.newWorker(deafFor(time.Second, nil)))
		broken.Store(true)
		took, err := stop()
		expect.Fails(t, err, errBoom)
		expect.Equal(t, "it kept to its deadline", took < 30*time.Second, true)

		broken.Store(false)
		time.Sleep(time.Minute)
		expect.Equal(t, "the state once the disk works", q.MustList(queue.Filter{})[0].State, queue.Succeeded)
	}, func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error {
			if broken.Load() {
				return errBoom
			}
			return commit()
		})
	})
}

func TestClosingTheQueueStopsHandlersAndFailsRun(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		stopped := make(chan error, 1)
		stop := q.start(q.newWorker(func(ctx context.Context, job *job) error {
			stopped <- untilStopped(ctx, job)
			return nil
		}))
		q.OK(q.Verify(t.Context()))
		q.OK(q.Close())
		defer q.Connect()
		expect.Fails(t, <-stopped, worker.ErrLost)
		_, err := stop()
		expect.Fails(t, err, queue.ErrClosed)
	})
}
