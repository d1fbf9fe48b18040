package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/projection"
)

// An explainer gathers the reasons why one job is where it is.
type explainer struct {
	now time.Time

	// These are copied from the live state.
	ownerless bool
	workers   []Worker
	standing  index.Standing
	claimedBy string // the id of the worker whose handler has the job, if any
	ahead     int    // the due jobs that will be claimed before it
	taskSeen  time.Time

	job         projection.Job
	last        eventlog.Event // its latest event that is not a note
	lastCause   eventlog.Cause // of its latest failure
	lateSuccess bool           // its handler succeeded after the attempt was cancelled
	findings    []projection.Finding
}

// Explain says why a job is in its state.
func Explain(_ context.Context, s Source, c *backend.Explain) error {
	q := explainer{now: s.Advance()}
	err := s.View(func(v *View) error {
		q.copyLive(v, c.ID)
		return q.readJob(v, c.ID)
	})
	switch {
	case err != nil:
	case q.job.State.Finished():
		q.explainEnd()
	case q.job.State == projection.Running:
		q.explainRun()
	case q.job.State == projection.Waiting:
		err = q.explainParents(s)
	default:
		q.explainWait()
	}
	c.Reply = projection.Explanation{ID: c.ID, Task: q.job.Task, State: q.job.State, Findings: q.findings}
	return err
}

func (q *explainer) readJob(v *View, id int64) error {
	row, err := v.row(id, v.Head)
	if err != nil {
		return err
	}
	events, err := v.Collect(row.Moved(), row.Last, cmp.Or(row.Failed(), row.Last))
	if err != nil {
		return ofJob(id, err)
	}
	q.last = events[0]
	q.lateSuccess = events[1].Note == eventlog.NoteSucceeded
	q.lastCause = events[2].Cause
	q.job, err = v.job(&row)
	return err
}

func (q *explainer) copyLive(v *View, id int64) {
	q.ownerless, q.workers = v.Workers == nil, v.workers()
	if claim := v.Live.ClaimOn(id); claim != nil {
		q.claimedBy = claim.WorkerID
	}
	job, found := v.Live.Jobs.Get(id)
	if !found || !job.State.Claimable() {
		return
	}
	q.standing = v.Live.Standing(id)
	able := q.ableWorkers(job.Task(), job.Queue())
	q.ahead = v.Live.Ahead(id, func(queue, task string) bool {
		return slices.ContainsFunc(able, func(w Worker) bool { return w.serves(queue) && w.handles(task) }) || len(able) == 0 && queue == job.Queue()
	})
	if a := v.Live.Announced[job.Task()]; a != nil {
		q.taskSeen = index.TimeOf(a.Seen)
		if !q.ownerless && v.Workers.TaskLeft(job.Task()).After(q.taskSeen) {
			q.taskSeen = v.Workers.TaskLeft(job.Task())
		}
	}
}

// ableWorkers returns the connected workers that could run a job.
func (q *explainer) ableWorkers(task, queue string) []Worker {
	return slices.DeleteFunc(slices.Clone(q.workers), func(w Worker) bool { return !w.handles(task) || !w.serves(queue) || w.silent() })
}

func (q *explainer) find(code, next, why string, args ...any) {
	q.findings = append(q.findings, projection.Finding{Code: code, Why: fmt.Sprintf(why, args...), Next: next})
}

func (q *explainer) command(verb string) string {
	return fmt.Sprintf("`rewindq %s %d`", verb, q.job.ID)
}

// when words a time together with how far it is from now.
func (q *explainer) when(t time.Time) string {
	return fmt.Sprintf("%s (%s)", t.Format(time.RFC3339), words.Relative(t, q.now))
}

func (q *explainer) lastError() string {
	line, _, _ := strings.Cut(q.job.LastError, "\n")
	return limits.CleanText(line, 300)
}

func (q *explainer) explainEnd() {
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
		q.explainStopping()
	case q.last.Reason == eventlog.ReasonPermanent:
		q.find("permanent", again, "Its handler ruled out a retry on attempt %d, at %s: %s", q.job.Attempts, finished, q.lastError())
	case q.lastCause == eventlog.CauseUnknownTask:
		q.find("out_of_attempts", fmt.Sprintf("Check the task's spelling. The first worker for %q revives it.", q.job.Task),
			"It is out of attempts: the last of %d failed at %s: %s", q.job.Attempts, finished, q.lastError())
	default:
		q.find("out_of_attempts", again, "It is out of attempts: the last of %d failed at %s: %s", q.job.Attempts, finished, q.lastError())
	}
}

func (q *explainer) explainStopping() {
	if q.claimedBy != "" && !q.ownerless {
		q.find("handler_running", "It cannot start again until that handler returns or its process ends.",
			"The handler of its cancelled attempt has not yet returned, on worker %s.", q.job.Worker)
	}
}

func (q *explainer) explainRun() {
	timeout := q.job.Timeout.Duration()
	q.find("running", q.command("cancel")+" stops it.", "Attempt %d of %d began on worker %s at %s.",
		q.job.Attempts, q.job.MaxAttempts, q.job.Worker, q.when(q.job.StartedAt))
	if timeout > 0 && q.now.Sub(q.job.StartedAt) > timeout {
		q.find("past_timeout", "The attempt ends when its handler returns or its process ends; "+q.command("replay")+" shows where it is.",
			"It is past its timeout of %s, and its handler has not returned.", timeout)
	}
	i := slices.IndexFunc(q.workers, func(w Worker) bool { return w.ID == q.claimedBy })
	switch {
	case q.ownerless:
		q.find("worker_gone", "If its process has ended, the attempt counts as lost as soon as a worker starts.",
			"Its worker is silent: no process is serving the queue.")
	case i >= 0 && q.workers[i].silent():
		q.find("worker_silent", "It may be frozen or cut off. Resume that process, or end it so that the job can run elsewhere.",
			"Its worker has been silent since %s.", q.when(q.now.Add(-q.workers[i].Silence)))
	}
}
