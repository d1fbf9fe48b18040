package worker_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestOnOutcomeHearsHowEachAttemptEnded(t *testing.T) {
	for name, c := range map[string]struct {
		handler handler
		cancel  bool
		want    worker.Outcome
	}{
		"success": {handler: deafFor(time.Second, nil), want: worker.Outcome{Kind: queue.EventSucceeded, Duration: time.Second}},
		"error":   {handler: deafFor(0, errBoom), want: worker.Outcome{Kind: queue.EventFailed, Cause: queue.CauseError, Error: "boom", Dead: true}},
		"snooze":  {handler: deafFor(0, worker.Snooze(time.Hour)), want: worker.Outcome{Kind: queue.EventReleased}},
		"panic": {
			handler: func(context.Context, *job) error { panic("boom") },
			want:    worker.Outcome{Kind: queue.EventFailed, Cause: queue.CausePanic, Error: "panic: boom", Dead: true},
		},
		"timeout": {
			handler: deafFor(time.Minute+time.Millisecond, errBoom),
			want: worker.Outcome{
				Kind: queue.EventFailed, Cause: queue.CauseTimeout, Error: "timed out after 1m0s: boom", Duration: time.Minute + time.Millisecond,
				Dead: true,
			},
		},
		"cancellation": {
			handler: untilStopped, cancel: true,
			want: worker.Outcome{Kind: queue.EventFailed, Cause: queue.CauseError, Error: worker.ErrCancelled.Error(), Ignored: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			withRig(t, func(t *testing.T, q rig) {
				q.enqueue(1, queue.MaxAttempts(1), queue.Timeout(time.Minute))
				outcomes := make(chan worker.Outcome, 1)
				stop := q.start(q.newWorker(c.handler, worker.OnOutcome(func(o worker.Outcome) { outcomes <- o })))
				if c.cancel {
					q.OK(q.Cancel(t.Context(), 1))
				}
				got, want := <-outcomes, c.want
				got.Error, _, _ = strings.Cut(got.Error, "\n")
				want.JobID, want.Task, want.Queue, want.Attempt, want.MaxAttempts = 1, "task", "default", 1, 1
				expect.Equal(t, "the outcome", got, want)
				_, err := stop()
				q.OK(err)
			}, queue.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
			expect.Equal(t, "whether a failure was logged", strings.Contains(log.String(), "job failed"), c.want.Dead)
		})
	}
}

func TestEveryHookRunsInOrderWhateverTheOthersDo(t *testing.T) {
	var log bytes.Buffer
	withRig(t, func(t *testing.T, q rig) {
		var calls []string
		hook := func(name string, end func()) worker.Option {
			return worker.OnOutcome(func(o worker.Outcome) {
				calls = append(calls, fmt.Sprint(name, o.JobID))
				end()
			})
		}
		q.enqueue(3, queue.MaxAttempts(1))
		q.OK(q.newWorker(func(_ context.Context, job *job) error {
			switch job.ID {
			case 2:
				panic("in the handler")
			case 3:
				runtime.Goexit()
			}
			return nil
		}, worker.Concurrency(1), hook("a", func() { panic("in the hook") }), hook("b", runtime.Goexit),
			worker.OnOutcome(nil), hook("c", func() {})).Drain(t.Context()))
		expect.Equal(t, "the calls", strings.Join(calls, " "), "a1 b1 c1 a2 b2 c2 a3 b3 c3")
		q.expectTimeline(1, "0s claimed, 0s succeeded")
		q.expectTimeline(2, "0s claimed, 0s failed:panic")
		q.expectTimeline(3, "0s claimed, 0s failed:panic")
	}, queue.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	expect.Equal(t, "hook failures logged", strings.Count(log.String(), "level=ERROR"), 6)
	expect.Equal(t, "panics logged", strings.Count(log.String(), "in the hook"), 3)
	expect.Equal(t, "the log has a stack", strings.Contains(log.String(), "outcome_test.go"), true)
}

func TestAHookCanTellADeath(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		var deaths []string
		w := q.newWorker(func(ctx context.Context, job *job) error {
			switch job.ID {
			case 2:
				return worker.Permanent(errBoom)
			case 3: // The handler returns before its worker hears of the cancellation.
				return errors.Join(q.Cancel(context.WithoutCancel(ctx), job.ID), worker.Permanent(errBoom))
			}
			return errBoom
		}, worker.Concurrency(1), worker.OnOutcome(func(o worker.Outcome) {
			if o.Dead {
				deaths = append(deaths, fmt.Sprintf("job %d attempt %d", o.JobID, o.Attempt))
			}
		}))
		q.enqueue(3, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.OK(w.Drain(t.Context()))
		q.OK(q.Retry(t.Context(), 1))
		q.OK(w.Drain(t.Context()))
		expect.Equal(t, "the deaths", deaths, []string{"job 1 attempt 2", "job 2 attempt 1", "job 1 attempt 4"})
	})
}
