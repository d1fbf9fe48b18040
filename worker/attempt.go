package worker

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
)

// An attempt is one run of a handler.
type attempt struct {
	backend.Claim
	job     Job[json.RawMessage] // as its handler gets it
	worker  *Worker
	ctx     context.Context
	cancel  context.CancelCauseFunc
	session *session // nil in a rerun
	err     error    // what the handler returned

	told atomic.Bool // the queue has said to stop it

	mu            sync.Mutex
	goroutine     string // the id of the one that runs the handler
	over          bool
	result        json.RawMessage
	resultErr     error
	notes         int
	stuckTimer    *time.Timer // runs from the cancellation of its context
	stackRecorded bool
	log           *attemptLog // nil until the handler asks for its logger
	steps         steps
	progress      progress
}

func (w *Worker) newAttempt(ctx context.Context, claim backend.Claim, s *session) *attempt {
	a := &attempt{Claim: claim, worker: w, session: s}
	a.job = Job[json.RawMessage]{
		ID: a.Job, UID: a.UID, Task: a.Task, Queue: a.Queue, Key: a.Key, Payload: a.Payload, Headers: a.Headers,
		ParentIDs: a.Parents, Tick: a.Tick, Attempt: a.Attempt, MaxAttempts: a.MaxAttempts, IsRerun: s == nil, attempt: a,
	}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	return a
}

// run calls the handler on the goroutine with the given id, and then done,
// however the handler ends: even by [runtime.Goexit].
func (a *attempt) run(goroutine string, done func(rules.Report)) {
	a.mu.Lock()
	a.goroutine = goroutine
	a.mu.Unlock()
	ctx, stopTimers := a.withTimeout()
	var report rules.Report
	defer func() {
		cause := recover()
		if report.Outcome == "" {
			report = crashReport(cause)
		}
		stopTimers()
		a.finish()
		report.Claim = a.Claim.Claim
		report.Error = limits.CleanText(report.Error, limits.MaxTextBytes)
		done(report)
	}()
	// Judging is covered too: an error's own methods can panic.
	report = a.judge(ctx, a.worker.currentRegistry().run(ctx, &a.job))
}

// stop asks the handler to return.
func (a *attempt) stop(cause error) {
	a.cancel(cause)
	a.startStuckTimer()
}

func (a *attempt) finish() {
	a.mu.Lock()
	a.over = true
	if a.stuckTimer != nil {
		a.stuckTimer.Stop()
	}
	a.flushLog()
	a.flushProgress()
	a.mu.Unlock()
	a.cancel(nil)
}

// note adds to the job's history. The caller holds a.mu, which keeps notes in order.
func (a *attempt) note(n rules.Note) { a.noteAndNotify(n, nil) }

// noteAndNotify closes stored, unless it is nil, once the queue has answered.
func (a *attempt) noteAndNotify(n rules.Note, stored chan struct{}) {
	a.notes++
	n.Claim = a.Claim.Claim
	n.Number = a.notes
	if a.session != nil {
		a.session.addNote(n, stored)
	}
}
