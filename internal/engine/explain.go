package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// An inquiry gathers the reasons why one job is where it is.
type inquiry struct {
	live        *projection.Live
	roster      *roster
	ownerless   bool
	now         time.Time
	job         projection.Job
	last        eventlog.Event // its latest event that is not a note
	lateSuccess bool           // its handler succeeded after the attempt was cancelled
	findings    []backend.Finding
}

func (e *Engine) explain(c *backend.Explain) error {
	// It tells the index the time, so it excludes other readers.
	return e.viewUnder(&e.mu, func(v *view) error {
		events, err := v.history(c.ID)
		if err != nil {
			return err
		}
		q := inquiry{live: v.live, roster: &e.workers, ownerless: e.config.ReadOnly, now: e.config.Now()}
		q.job, err = projection.Fold(events)
		if err != nil {
			return err
		}
		q.lateSuccess = events[len(events)-1].Note == eventlog.NoteSucceeded
		events = slices.DeleteFunc(events, func(e eventlog.Event) bool { return e.Kind == eventlog.Noted })
		q.last = events[len(events)-1]
		v.live.Advance(q.now)
		switch {
		case q.job.State.Finished():
			q.explainEnd()
		case q.job.State == projection.Running:
			q.explainRun(events[0].Timeout.Duration())
		case q.job.State == projection.Waiting:
			err = q.explainParents(v)
		default:
			q.explainWait()
		}
		c.Reply = backend.Explanation{ID: c.ID, Task: q.job.Task, State: q.job.State, Findings: q.findings}
		return err
	})
}

func (q *inquiry) find(code, next, why string, args ...any) {
	q.findings = append(q.findings, backend.Finding{Code: code, Why: fmt.Sprintf(why, args...), Next: next})
}

func (q *inquiry) command(verb string) string { return fmt.Sprintf("`rewindq %s %d`", verb, q.job.ID) }

// when words a time together with how far it is from now.
func (q *inquiry) when(t time.Time) string {
	stamp := t.Format(time.RFC3339)
	if t.After(q.now) {
		return fmt.Sprintf("%s (in %s)", stamp, roughly(t.Sub(q.now)))
	}
	return fmt.Sprintf("%s (%s ago)", stamp, roughly(q.now.Sub(t)))
}

func roughly(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%d days", d/(24*time.Hour))
	case d >= time.Hour:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	case d >= time.Second:
		return d.Round(time.Second).String()
	}
	return d.Round(time.Millisecond).String()
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (q *inquiry) lastError() string {
	line, _, _ := strings.Cut(q.job.LastError, "\n")
	return projection.CleanText(line, 300)
}

func (q *inquiry) explainEnd() {
	again := q.command("retry") + " runs it again, with a fresh set of attempts."
	finished := q.when(q.job.FinishedAt)
	switch {
	case q.job.State == projection.Succeeded:
		q.find("succeeded", "", "It succeeded on attempt %d, at %s.", q.job.Attempts, finished)
	case q.last.Reason == eventlog.ReasonParent:
		q.find("parent_cancelled", "Retry that job and then this one.",
			"It was cancelled at %s, along with job %d, which it waited for.", finished, q.last.Subject)
	case q.job.State == projection.Cancelled && q.lateSuccess:
		q.find("cancelled", q.command("replay")+" shows its result. A retry would do the work again.",
			"It was cancelled at %s, but its handler went on and succeeded.", finished)
	case q.job.State == projection.Cancelled:
		q.find("cancelled", again, "It was cancelled at %s.", finished)
		q.explainLingering()
	case q.last.Reason == eventlog.ReasonPermanent:
		q.find("permanent", again, "Its handler ruled out a retry on attempt %d, at %s: %s", q.job.Attempts, finished, q.lastError())
	case q.live.TaskSeen(q.job.Task).IsZero():
		q.find("out_of_attempts", fmt.Sprintf("Check the task's spelling. The first worker for %q revives it.", q.job.Task),
			"It is out of attempts: the last of %d failed at %s: %s", q.job.Attempts, finished, q.lastError())
	default:
		q.find("out_of_attempts", again, "It is out of attempts: the last of %d failed at %s: %s", q.job.Attempts, finished, q.lastError())
	}
}

func (q *inquiry) explainLingering() {
	if q.live.ClaimOn(q.job.ID) != nil && !q.ownerless {
		q.find("handler_running", "It cannot start again until that handler returns or its process ends.",
			"The handler of its cancelled attempt has not yet returned, on worker %s.", q.job.Worker)
	}
}

func (q *inquiry) explainRun(timeout time.Duration) {
	q.find("running", q.command("cancel")+" stops it.", "Attempt %d of %d began on worker %s at %s.",
		q.job.Attempts, q.job.MaxAttempts, q.job.Worker, q.when(q.job.StartedAt))
	if timeout > 0 && q.now.Sub(q.job.StartedAt) > timeout {
		q.find("past_timeout", "The attempt ends when its handler returns or its process ends; "+q.command("replay")+" shows where it is.",
			"It is past its timeout of %s, and its handler has not returned.", timeout)
	}
	m := q.roster.members[q.live.ClaimOn(q.job.ID).WorkerID]
	switch {
	case q.ownerless:
		q.find("worker_gone", "If its process has ended, the attempt counts as lost as soon as a worker starts.",
			"Its worker is silent: no process is serving the queue.")
	case m != nil && m.silence() > silentAfter:
		q.find("worker_silent", "It may be frozen or cut off. Resume that process, or end it so that the job can run elsewhere.",
			"Its worker has been silent since %s.", q.when(q.now.Add(-m.silence())))
	}
}
