package query

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/projection"
)

// explainWait covers a job that is yet to start, or to start again.
func (q *explainer) explainWait() {
	job := &q.job
	if q.last.Kind == eventlog.Retried && q.last.Reason != eventlog.ReasonManual {
		q.find("failed", "", "Attempt %d of %d failed: %s", job.Attempts, job.MaxAttempts, q.lastError())
	}
	due := q.standing.Due
	if !due {
		next := "It starts by itself then."
		if job.State == projection.Retrying {
			next = "It starts by itself then; " + q.command("retry") + " makes it due now."
		}
		if q.last.Reason == eventlog.ReasonSnooze {
			q.find("not_due", next, "Its handler snoozed it, so it is not due until %s.", q.when(job.RunAt))
		} else {
			q.find("not_due", next, "It is not due until %s.", q.when(job.RunAt))
		}
	}
	q.explainStopping()
	held := q.explainHolds()
	able := q.explainWorkers()
	if due {
		q.explainBacklog(able, held)
	}
}

// explainWorkers returns the connected workers that could run the job, and says why if there are none.
func (q *explainer) explainWorkers() (able []Worker) {
	job := &q.job
	able = q.ableWorkers(job.Task, job.Queue)
	var silent, elsewhere int
	for _, w := range q.workers {
		if w.handles(job.Task) && w.serves(job.Queue) {
			silent++ // This counts only if none is able.
		} else if w.handles(job.Task) {
			elsewhere++
		}
	}
	start := fmt.Sprintf("Start a worker that handles %q.", job.Task)
	switch seen := q.taskSeen; {
	case len(able) > 0:
	case silent > 0:
		q.find("worker_silent", "They may be frozen or cut off; `rewindq workers` names them. "+start,
			"Every worker that could run it is silent (%s).", words.Count(silent, "worker"))
	case elsewhere > 0:
		q.find("no_worker", fmt.Sprintf("Start one that serves queue %q.", job.Queue),
			"No worker for task %q serves queue %q.", job.Task, job.Queue)
	case seen.IsZero():
		q.find("unknown_task", "Check the task's spelling. "+start, "No worker has ever handled task %q.", job.Task)
	default:
		q.find("no_worker", start, "No worker for task %q is connected, and none has been seen since %s.", job.Task, q.when(seen))
	}
	return able
}

// explainBacklog says how many due jobs will be claimed first by the workers that
// could run this one or, if there are none, in its queue.
func (q *explainer) explainBacklog(able []Worker, held bool) {
	ahead := q.ahead
	switch since := q.when(q.standing.DueSince); {
	case ahead > 0 && held:
		q.find("behind", "", "It has been due since %s, behind %s.", since, words.Count(ahead, "job"))
	case ahead > 0:
		q.find("behind", "More workers or a higher concurrency would reach it sooner.", "It has been due since %s, behind %s.", since, words.Count(ahead, "job"))
	case !held:
		q.find("due", "", "It has been due since %s, and no job is ahead of it.", since)
	}
	slots, busy := 0, 0
	for _, m := range able {
		slots += m.Concurrency
		busy += len(m.claims)
	}
	if slots > 0 && busy >= slots {
		q.find("workers_busy", "It moves up as those jobs end.", "The workers that could run it are busy, with %s.", words.Count(busy, "running job"))
	}
	switch q.standing.Suspicion {
	case index.Suspect:
		q.find("suspect", "", "Its worker has died under it, so the process that takes it starts no other job until it ends.")
	case index.Solo:
		q.find("suspect", "A worker that has just started, or is idle, takes it first.",
			"Its last attempt was lost along with others, so it gets one more in a process that runs nothing else.")
	}
}
