package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// An attempt is one run of a handler.
type attempt struct {
	backend.Claim
	worker *Worker
	ctx    context.Context
	cancel context.CancelCauseFunc
	send   func(projection.Note) // must not block

	told bool // the queue has said to stop it; guarded by the session

	mu        sync.Mutex
	goroutine string // the id of the one that runs the handler
	over      bool
	result    json.RawMessage
	resultErr error
	notes     int
	deafness  *time.Timer
	deaf      bool
}

func (w *Worker) newAttempt(ctx context.Context, claim backend.Claim, send func(projection.Note)) *attempt {
	a := &attempt{Claim: claim, worker: w, send: send}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	return a
}

// run calls the handler on the goroutine with the given id, and then done,
// however the handler ends: even by [runtime.Goexit].
func (a *attempt) run(goroutine string, done func(projection.Report)) {
	a.mu.Lock()
	a.goroutine = goroutine
	a.mu.Unlock()
	ctx, stopTimers := a.withTimeout()
	var report projection.Report
	defer func() {
		if cause := recover(); report.Outcome == "" {
			report = crashReport(cause)
		}
		stopTimers()
		a.finish()
		report.Claim, report.Error = a.Claim.Claim, projection.CleanText(report.Error, projection.MaxTextBytes)
		done(report)
	}()
	// Judging is covered too: an error's own methods can panic.
	report = a.judge(ctx, a.worker.registry.Load().run(ctx, a.job()))
}

func (a *attempt) job() *Job[json.RawMessage] {
	return &Job[json.RawMessage]{
		ID: a.Job, Task: a.Task, Queue: a.Queue, Attempt: a.Attempt, MaxAttempts: a.MaxAttempts,
		Payload: a.Payload, attempt: a,
	}
}

func (a *attempt) withTimeout() (context.Context, func()) {
	if a.Timeout == 0 {
		return a.ctx, func() {}
	}
	ctx, cancel := context.WithTimeoutCause(a.ctx, a.Timeout.Duration(), ErrTimeout)
	unwatch := context.AfterFunc(ctx, a.expectReturn)
	var fakeTimer clockwork.Timer
	if fake, ok := a.worker.handle().Config().Clock.(*clockwork.FakeClock); ok {
		fakeTimer = fake.AfterFunc(a.Timeout.Duration(), func() { a.stop(ErrTimeout) })
	}
	return ctx, func() {
		unwatch()
		if cancel(); fakeTimer != nil {
			fakeTimer.Stop()
		}
	}
}

// stop asks the handler to return.
func (a *attempt) stop(cause error) {
	a.cancel(cause)
	a.expectReturn()
}

func (a *attempt) finish() {
	a.mu.Lock()
	if a.over = true; a.deafness != nil {
		a.deafness.Stop()
	}
	a.mu.Unlock()
	a.cancel(nil)
}

// judge turns what a handler returned into its report.
func (a *attempt) judge(ctx context.Context, err error) projection.Report {
	a.mu.Lock()
	result, resultErr := a.result, a.resultErr
	a.mu.Unlock()
	if err == nil && resultErr == nil {
		return projection.Report{Outcome: queue.EventSucceeded, Result: result} // Done late is still done.
	}
	if err == nil {
		err = resultErr
	}
	v := verdictOn(err)
	stopped := context.Cause(ctx)
	if v.snooze || errors.Is(stopped, ErrShutdown) && v == (verdict{}) {
		return projection.Report{Outcome: queue.EventReleased, Wait: v.wait}
	}
	report := projection.Report{
		Outcome: queue.EventFailed, Cause: cmp.Or(v.cause, queue.CauseError), Permanent: v.permanent, Wait: v.wait,
		Error: err.Error(),
	}
	if report.Error == "" {
		report.Error = fmt.Sprintf("an error of type %T with no text", err)
	}
	if errors.Is(stopped, ErrTimeout) {
		report.Cause, report.Error = queue.CauseTimeout, fmt.Sprintf("timed out after %s: %s", a.Timeout, report.Error)
	}
	return report
}

// verdictOn merges the verdicts that err wraps: middleware may add its own to a handler's.
func verdictOn(err error) (merged verdict) {
	for v, ok := errors.AsType[*verdict](err); ok; v, ok = errors.AsType[*verdict](v.err) {
		if merged == (verdict{}) {
			merged.permanent, merged.snooze, merged.wait = v.permanent, v.snooze, v.wait
		}
		merged.cause = cmp.Or(merged.cause, v.cause)
	}
	return merged
}

// crashReport must be called while the handler's stack is unwinding.
func crashReport(cause any) projection.Report {
	what := "the handler ended its goroutine without returning (runtime.Goexit)"
	if cause != nil {
		what = "panic: " + describe(cause)
	}
	return projection.Report{Outcome: queue.EventFailed, Cause: queue.CausePanic, Error: what + "\n\n" + trimStack(debug.Stack())}
}

// describe survives a value whose methods panic with another such value.
func describe(value any) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("a value of type %T that cannot be printed", value)
		}
	}()
	return fmt.Sprint(value)
}

// note adds to the job's history. The caller holds a.mu, which keeps notes in order.
func (a *attempt) note(n projection.Note) {
	a.notes++
	n.Claim, n.Number = a.Claim.Claim, a.notes
	a.send(n)
}
