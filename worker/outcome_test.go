package worker_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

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
		"error":   {handler: deafFor(0, errBoom), want: worker.Outcome{Kind: queue.EventFailed, Cause: queue.CauseError, Error: "boom"}},
		"snooze":  {handler: deafFor(0, worker.Snooze(time.Hour)), want: worker.Outcome{Kind: queue.EventReleased}},
		"panic": {
			handler: func(context.Context, *job) error { panic("boom") },
			want:    worker.Outcome{Kind: queue.EventFailed, Cause: queue.CausePanic, Error: "panic: boom"},
		},
		"timeout": {
			handler: deafFor(time.Minute+time.Millisecond, errBoom),
			want: worker.Outcome{
				Kind: queue.EventFailed, Cause: queue.CauseTimeout, Error: "timed out after 1m0s: boom", Duration: time.Minute + time.Millisecond,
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
					q.ok(q.Cancel(t.Context(), 1))
				}
				got, want := <-outcomes, c.want
				got.Error, _, _ = strings.Cut(got.Error, "\n")
				want.JobID, want.Task, want.Queue, want.Attempt, want.MaxAttempts = 1, "task", "default", 1, 1
				equal(t, "the outcome", got, want)
				_, err := stop()
				q.ok(err)
			}, queue.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
			equal(t, "the log", log.String(), "")
		})
	}
}
