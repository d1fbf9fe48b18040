package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// A RerunOption changes what [Worker.Rerun] does.
type RerunOption func(*rerun)

type rerun struct {
	attempt *int
	result  *json.RawMessage
}

// AsAttempt reruns the job as its attempt n, and not as its latest.
func AsAttempt(n int) RerunOption { return func(r *rerun) { r.attempt = &n } }

// ResultTo stores in result what the handler gave to [Job.SetResult], if it succeeds.
func ResultTo(result *json.RawMessage) RerunOption { return func(r *rerun) { r.result = result } }

// Rerun runs a recorded job's handler and middleware on the calling goroutine, so
// that a debugger can step through it, and returns the handler's error. A panic
// comes back as an error with its stack. The job's timeout does not apply, and
// each [Step] that is recorded returns its value without running.
//
// Nothing is written, so the queue may be read-only and the job in any state. The
// handler's own effects are real, though: it can tell by [Job.IsRerun].
func (w *Worker) Rerun(ctx context.Context, id int64, options ...RerunOption) error {
	history, err := w.queue.History(ctx, id)
	if err != nil {
		return err
	}
	job := history[len(history)-1].Job
	events := make([]queue.Event, len(history))
	for i := range history {
		events[i] = history[i].Event
	}
	latest := max(job.Attempts, 1)
	r := rerun{attempt: &latest, result: new(json.RawMessage)}
	for _, option := range options {
		option(&r)
	}
	if *r.attempt < 1 || *r.attempt > latest {
		return errs.Invalid("job %d has no attempt %d; its latest is %d", id, *r.attempt, latest)
	}
	a := w.newAttempt(ctx, backend.NewClaim(events, *r.attempt, job.MaxAttempts), nil)
	a.run("", func(report rules.Report) {
		switch {
		case report.Cause == queue.CausePanic:
			err = errors.New(report.Error)
		case a.err != nil:
			err = fmt.Errorf("job %d: %w", id, a.err)
		default:
			*r.result = report.Result
		}
	})
	return err
}
