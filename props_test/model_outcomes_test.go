package props_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// An ending is what a handler does in the end.
type ending struct {
	How  how
	Text string        // of its error or panic, or its result
	Wait time.Duration // of a RetryAfter or a Snooze
}

type how string

const (
	succeeds       how = "succeeds"
	returnsResult  how = "returns a result"
	returnsError   how = "returns an error"
	panics         how = "panics"
	givesUp        how = "returns Permanent"
	asksForRetry   how = "returns RetryAfter"
	asksForASnooze how = "returns Snooze"
)

type failure struct {
	cause      queue.Cause
	text       string    // may hold anyText
	retryAt    time.Time // if not after the backoff
	permanent  bool
	withOthers bool // other jobs were lost at the same time
}

// end is the return of a job's handler, whose context was cancelled with the
// cause stopped, if at all.
func (m *model) end(j *job, e ending, stopped error) {
	counts := j.letGo()
	switch {
	case !counts && (e.How == succeeds || e.How == returnsResult):
		m.addToHistory(j, queue.Event{Kind: queue.EventNoted, Note: queue.NoteSucceeded, Attempt: j.Attempts, Result: e.result()})
	case !counts && (e.How == asksForASnooze || e.How == returnsError && errors.Is(stopped, worker.ErrShutdown)):
	case !counts:
		f := m.failureOf(e, stopped)
		m.addToHistory(j, queue.Event{Kind: queue.EventNoted, Note: queue.NoteFailed, Attempt: j.Attempts, Cause: f.cause, Error: f.text})
	case e.How == succeeds || e.How == returnsResult:
		m.succeed(j, e)
	case e.How == asksForASnooze:
		m.release(j, queue.ReasonSnooze, m.now.Add(e.Wait))
	case e.How == returnsError && errors.Is(stopped, worker.ErrShutdown):
		m.release(j, queue.ReasonShutdown, m.samePlace(j))
	default:
		m.fail(j, m.failureOf(e, stopped))
	}
}

func (m *model) failureOf(e ending, stopped error) failure {
	if e.How == panics {
		return failure{cause: queue.CausePanic, text: "panic: " + e.Text + anyText + "goroutine" + anyText}
	}
	f := failure{cause: queue.CauseError, text: e.Text, permanent: e.How == givesUp}
	if e.How == asksForRetry {
		f.retryAt = m.now.Add(e.Wait)
	}
	if errors.Is(stopped, worker.ErrTimeout) {
		f.cause, f.text = queue.CauseTimeout, anyText+e.Text
	}
	return f
}

func (e ending) result() json.RawMessage {
	if e.How != returnsResult {
		return nil
	}
	return json.RawMessage(`"` + e.Text + `"`)
}

// reject fails a claimed job that can reach no handler, and reports whether it did.
func (m *model) reject(j *job, p profile) bool {
	var f failure
	switch {
	case !slices.Contains(p.Tasks, j.Task):
		f = failure{cause: queue.CauseUnknownTask, text: anyText + j.Task + anyText}
		f.retryAt = m.now.Add(max(j.backoff(), 10*time.Minute))
	case json.Unmarshal(j.Payload, new(order)) != nil:
		f = failure{cause: queue.CauseBadPayload, text: anyText + "payload" + anyText}
	default:
		return false
	}
	j.letGo()
	m.fail(j, f)
	return true
}

// lose is the death of the worker that has a job, which keeps its place in line.
func (m *model) lose(j *job, withOthers bool) {
	if j.letGo() {
		j.losses++
		m.fail(j, failure{cause: queue.CauseLost, text: anyText, retryAt: m.samePlace(j), withOthers: withOthers})
	}
}

// letGo reports whether the attempt still counts: a cancel voids it.
func (j *job) letGo() bool {
	j.inHand, j.watched = false, false
	return j.is(queue.Running)
}

func (m *model) succeed(j *job, e ending) {
	j.Result = e.result()
	j.countRun(m.now)
	m.record(j, queue.Succeeded, queue.Event{Kind: queue.EventSucceeded, Attempt: j.Attempts, Result: j.Result})
	m.unblockChildren(j)
}

func (m *model) release(j *job, reason queue.Reason, runAt time.Time) {
	e := queue.Event{Kind: queue.EventReleased, Attempt: j.Attempts, Reason: reason, RunAt: runAt}
	j.Attempts--
	m.record(j, queue.Queued, e)
}

func (m *model) fail(j *job, f failure) {
	if f.cause != queue.CauseLost && f.cause != queue.CauseUnknownTask {
		j.countRun(m.now)
	}
	j.LastError = f.text
	j.stranded = j.stranded || f.cause == queue.CauseUnknownTask
	m.record(j, queue.Failed, queue.Event{Kind: queue.EventFailed, Attempt: j.Attempts, Cause: f.cause, Error: f.text})
	switch {
	case f.permanent:
		m.record(j, queue.Dead, queue.Event{Kind: queue.EventDead, Reason: queue.ReasonPermanent})
	case j.Attempts >= j.MaxAttempts && f.withOthers && !j.solo && j.settings.maxAttempts > 1:
		j.retries++
		j.MaxAttempts++
		j.solo, j.stranded = true, false
		m.record(j, queue.Retrying, queue.Event{Kind: queue.EventRetried, Reason: queue.ReasonCrash, RunAt: f.retryAt, Spec: queue.Spec{MaxAttempts: j.MaxAttempts}})
	case j.Attempts >= j.MaxAttempts:
		m.record(j, queue.Dead, queue.Event{Kind: queue.EventDead, Reason: queue.ReasonExhausted})
	default:
		j.retries++
		m.record(j, queue.Retrying, queue.Event{Kind: queue.EventRetried, RunAt: cmp.Or(f.retryAt, m.now.Add(j.backoff()))})
	}
}

func (j *job) countRun(now time.Time) {
	j.runs++
	j.stranded = false
	j.runTime += max(now.Sub(j.StartedAt), 0)
}

// backoff starts again from its base with each fresh budget of attempts.
func (j *job) backoff() time.Duration {
	spent := j.settings.maxAttempts - (j.MaxAttempts - j.Attempts)
	wait := min(j.settings.base, j.settings.limit)
	for range spent - 1 {
		wait = min(2*wait, j.settings.limit)
	}
	return wait
}

// samePlace is the time that keeps a job's place in line and leaves it due, whatever the clock has done.
func (m *model) samePlace(j *job) time.Time {
	return slices.MinFunc([]time.Time{j.RunAt, m.now}, time.Time.Compare)
}
