package rules

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/internal/limits"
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
func (p *Report) Check() error {
	outcomes := []eventlog.Kind{eventlog.Succeeded, eventlog.Failed, eventlog.Released}
	if !slices.Contains(outcomes, p.Outcome) {
		return errs.Invalid("unknown outcome %q; the outcomes are %s", p.Outcome, errs.List(outcomes))
	}
	if p.Cause != "" && (p.Cause == eventlog.CauseLost || !slices.Contains(eventlog.Causes(), p.Cause)) {
		return errs.Invalid("a worker cannot report the cause %q", p.Cause)
	}
	return limits.CheckValue("result", p.Result)
}

// Repeats reports whether p was accepted before, given the event that ended its claim.
func (p *Report) Repeats(end *eventlog.Event) bool {
	return end.Kind == p.Outcome && end.Cause != eventlog.CauseLost && end.Reason != eventlog.ReasonUndelivered
}

// failure returns a failed event, without its attempt.
func (p *Report) failure() eventlog.Event {
	return eventlog.Event{Kind: eventlog.Failed, Cause: cmp.Or(p.Cause, eventlog.CauseError), Error: limits.CleanText(p.Error, limits.MaxTextBytes)}
}

// Report ends a claim as its worker says.
func (r *Rules) Report(claim *index.Claim, p *Report) ([]eventlog.Event, error) {
	switch {
	case claim.Cancelled:
		return r.settle(claim, p), nil
	case p.Outcome == eventlog.Succeeded:
		return r.of(claim.Job, eventlog.Event{Kind: eventlog.Succeeded, Attempt: claim.Attempt, Result: jsonvalue.NilIfNull(p.Result)}), nil
	case p.Outcome == eventlog.Failed:
		return r.fail(claim, p, false)
	}
	return r.release(claim, eventlog.ReasonShutdown, p.Wait)
}

// Lose ends a claim whose worker has died. The attempt counts. But if it was the
// job's last, and others were lost too, the job may not be the cause and gets one more, alone.
func (r *Rules) Lose(claim *index.Claim, why string, withOthers bool) ([]eventlog.Event, error) {
	if claim.Cancelled {
		return r.settle(claim, &Report{}), nil
	}
	return r.fail(claim, &Report{Cause: eventlog.CauseLost, Error: why}, withOthers)
}

// Withdraw ends a claim that its worker never received and has no room for.
func (r *Rules) Withdraw(claim *index.Claim) ([]eventlog.Event, error) {
	if claim.Cancelled {
		return r.settle(claim, &Report{}), nil
	}
	return r.release(claim, eventlog.ReasonUndelivered, nil)
}

// settle ends the claim on a job that was cancelled, and notes what its handler came to.
func (r *Rules) settle(claim *index.Claim, p *Report) []eventlog.Event {
	settled := eventlog.Event{Kind: eventlog.Settled, Subject: claim.Job}
	var note eventlog.Event
	switch p.Outcome {
	case eventlog.Succeeded:
		note = eventlog.Event{Note: eventlog.NoteSucceeded, Result: jsonvalue.NilIfNull(p.Result)}
	case eventlog.Failed:
		note = p.failure()
		note.Note = eventlog.NoteFailed
	default:
		return r.of(0, settled)
	}
	note.Kind, note.Attempt = eventlog.Noted, claim.Attempt
	return append(r.of(claim.Job, note), settled)
}

// release gives the attempt back. With a wait, it is a snooze.
func (r *Rules) release(claim *index.Claim, why eventlog.Reason, wait *eventlog.Seconds) ([]eventlog.Event, error) {
	job, err := r.State.Job(claim.Job)
	if err != nil {
		return nil, err
	}
	e := eventlog.Event{Kind: eventlog.Released, Attempt: claim.Attempt, Reason: why, RunAt: r.samePlace(job)}
	if wait != nil {
		e.Reason, e.RunAt = eventlog.ReasonSnooze, r.after(wait.Duration())
	}
	return r.of(job.ID, e), nil
}

func (r *Rules) fail(claim *index.Claim, p *Report, lostWithOthers bool) ([]eventlog.Event, error) {
	job, err := r.State.Job(claim.Job)
	if err != nil {
		return nil, err
	}
	announced := r.State.Summary().Announced[job.Task()]
	var next eventlog.Event
	switch {
	case p.Cause == eventlog.CauseUnknownTask && announced != nil && announced.Seq > claim.Seq:
		next = r.revived(job) // The task's first worker came during the attempt.
	case p.Permanent:
		next = eventlog.Event{Kind: eventlog.Dead, Reason: eventlog.ReasonPermanent}
	case job.Attempts < job.MaxAttempts:
		next = eventlog.Event{Kind: eventlog.Retried, RunAt: r.retryTime(job, p, announced != nil)}
	case lostWithOthers && !job.ExtraAttempt && job.Budget() > 1:
		next = retried(eventlog.ReasonCrash, r.samePlace(job), job.Attempts, 1)
	default:
		next = eventlog.Event{Kind: eventlog.Dead, Reason: eventlog.ReasonExhausted}
	}
	failed := p.failure()
	failed.Attempt = claim.Attempt
	return r.of(job.ID, failed, next), nil
}

func (r *Rules) retryTime(job *index.Row, p *Report, announced bool) time.Time {
	failures := int(job.Attempts - (job.MaxAttempts - job.Budget()))
	wait := backoffWait(job.Backoff(), failures, r.Jitter())
	switch {
	case p.Cause == eventlog.CauseLost, p.Cause == eventlog.CauseUnknownTask && announced:
		return r.samePlace(job)
	case p.Cause == eventlog.CauseUnknownTask:
		wait = max(wait, unknownTaskWait)
	case p.Wait != nil:
		wait = p.Wait.Duration()
	}
	return r.after(wait)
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
