package projection

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// unknownTaskWait outlasts a rolling deploy, in which a new task's jobs can
// reach old workers before any new worker has started.
const unknownTaskWait = 10 * time.Minute

// A Report says how an attempt ended.
type Report struct {
	Claim   int64         `json:"claim"`
	Outcome eventlog.Kind `json:"outcome"` // succeeded, failed or released

	Result    json.RawMessage `json:"result,omitzero"`    // succeeded
	Cause     eventlog.Cause  `json:"cause,omitzero"`     // failed; "error" if unset
	Error     string          `json:"error,omitzero"`     // failed
	Permanent bool            `json:"permanent,omitzero"` // failed: do not retry
	// Wait replaces the backoff of a failed job. It makes a release a snooze.
	Wait *eventlog.Seconds `json:"wait_seconds,omitzero"`
}

// Check refuses a report that no worker may make.
func (r *Report) Check() error {
	outcomes := []eventlog.Kind{eventlog.Succeeded, eventlog.Failed, eventlog.Released}
	if !slices.Contains(outcomes, r.Outcome) {
		return Invalid("unknown outcome %q; the outcomes are %s", r.Outcome, List(outcomes))
	}
	if r.Cause != "" && (r.Cause == eventlog.CauseLost || !slices.Contains(eventlog.Causes(), r.Cause)) {
		return Invalid("a worker cannot report the cause %q", r.Cause)
	}
	return CheckValue("result", r.Result)
}

// Repeats reports whether history, a job's events, shows that r was accepted before.
func (r *Report) Repeats(history []eventlog.Event) bool {
	for _, e := range history {
		if e.Seq > r.Claim && e.Kind != eventlog.Noted {
			return e.Kind == r.Outcome && e.Cause != eventlog.CauseLost && e.Reason != eventlog.ReasonUndelivered
		}
	}
	return false
}

// Report ends a claim as its worker says.
func (d *Decider) Report(claim *Claim, r *Report) {
	if claim.Lingering {
		d.noteLateOutcome(claim, r)
	}
	d.endClaim(claim, func(job *entry) {
		switch {
		case r.Outcome == eventlog.Succeeded:
			d.emit(job, &eventlog.Event{Kind: eventlog.Succeeded, Attempt: claim.Attempt, Result: jsonvalue.NilIfNull(r.Result)})
			d.unblockDependents(job.ID)
		case r.Outcome == eventlog.Failed:
			d.fail(job, claim, r)
		case r.Wait != nil:
			d.release(job, eventlog.ReasonSnooze, d.after(r.Wait.Duration()))
		default:
			d.release(job, eventlog.ReasonShutdown, d.samePlace(job))
		}
	})
}

// noteLateOutcome keeps what a handler came to after its attempt was cancelled.
func (d *Decider) noteLateOutcome(claim *Claim, r *Report) {
	note := eventlog.Event{Kind: eventlog.Noted, Attempt: claim.Attempt}
	switch r.Outcome {
	case eventlog.Succeeded:
		note.Note, note.Result = eventlog.NoteSucceeded, jsonvalue.NilIfNull(r.Result)
	case eventlog.Failed:
		note.Note, note.Cause, note.Error = eventlog.NoteFailed, r.cause(), CleanText(r.Error, MaxTextBytes)
	default:
		return
	}
	job, err := d.job(claim.Job)
	if err != nil {
		d.Broken = err
		return
	}
	d.emit(job, &note)
}

func (r *Report) cause() eventlog.Cause { return cmp.Or(r.Cause, eventlog.CauseError) }

// Lose ends a claim whose worker has died. The attempt counts. But if it was the
// job's last, and others were lost too, the job may be innocent and gets one more, alone.
func (d *Decider) Lose(claim *Claim, why string, withOthers bool) {
	d.endClaim(claim, func(job *entry) {
		r := &Report{Cause: eventlog.CauseLost, Error: why}
		if !withOthers || job.attempts < job.maxAttempts || job.solo || job.budget == 1 {
			d.fail(job, claim, r)
			return
		}
		d.emitFailed(job, r)
		d.emit(job, &eventlog.Event{
			Kind: eventlog.Retried, Reason: eventlog.ReasonCrash, RunAt: d.samePlace(job), MaxAttempts: int(job.attempts) + 1,
		})
	})
}

// Withdraw ends a claim that its worker never received and has no room for.
func (d *Decider) Withdraw(claim *Claim) {
	d.endClaim(claim, func(job *entry) { d.release(job, eventlog.ReasonUndelivered, d.samePlace(job)) })
}

// endClaim records how an attempt ended, unless a cancellation has ended it.
func (d *Decider) endClaim(claim *Claim, record func(*entry)) {
	if claim.Lingering {
		d.emit(nil, &eventlog.Event{Kind: eventlog.Settled, Subject: claim.Job})
		d.End()
		return
	}
	job, err := d.job(claim.Job)
	if err != nil {
		d.Broken = err
		return
	}
	record(job)
	d.End()
}

// samePlace is a run time that is due at once and keeps the job's place in line.
func (d *Decider) samePlace(job *entry) time.Time { return timeOf(min(job.runAt, d.Now.UnixNano())) }

func (d *Decider) release(job *entry, why eventlog.Reason, runAt time.Time) {
	d.emit(job, &eventlog.Event{Kind: eventlog.Released, Attempt: int(job.attempts), Reason: why, RunAt: runAt})
}

func (d *Decider) emitFailed(job *entry, r *Report) {
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Failed, Attempt: int(job.attempts), Cause: r.cause(), Error: CleanText(r.Error, MaxTextBytes),
	})
}

func (d *Decider) fail(job *entry, claim *Claim, r *Report) {
	d.emitFailed(job, r)
	announced := d.announced[job.Task()]
	switch {
	case r.Cause == eventlog.CauseUnknownTask && announced != nil && announced.Seq > claim.Seq:
		d.revive(job) // The task's first worker came during the attempt.
	case r.Permanent:
		d.emit(job, &eventlog.Event{Kind: eventlog.Dead, Reason: eventlog.ReasonPermanent})
	case job.attempts >= job.maxAttempts:
		d.emit(job, &eventlog.Event{Kind: eventlog.Dead, Reason: eventlog.ReasonExhausted})
	default:
		d.emit(job, &eventlog.Event{Kind: eventlog.Retried, RunAt: d.retryTime(job, r)})
	}
}

func (d *Decider) retryTime(job *entry, r *Report) time.Time {
	failures := int(job.attempts - (job.maxAttempts - job.budget))
	wait := backoffWait(job.spec.Value().backoff, failures, d.Jitter())
	switch {
	case r.Cause == eventlog.CauseLost, r.Cause == eventlog.CauseUnknownTask && d.announced[job.Task()] != nil:
		return d.samePlace(job)
	case r.Cause == eventlog.CauseUnknownTask:
		wait = max(wait, unknownTaskWait)
	case r.Wait != nil:
		wait = r.Wait.Duration()
	}
	return d.after(wait)
}

// backoffWait adds up to a tenth as jitter. What would pass the limit is taken off it, so
// that waits differ there too. It works in floating point, where doubling cannot wrap around.
func backoffWait(b eventlog.Backoff, failures int, jitter float64) time.Duration {
	limit := float64(b.Limit)
	wait := min(math.Ldexp(float64(b.Base), failures-1), limit) * (1 + jitter/10)
	if wait < limit {
		return time.Duration(wait)
	}
	return b.Limit.Duration() - time.Duration(wait-limit)
}
