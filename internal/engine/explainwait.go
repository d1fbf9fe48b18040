package engine

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// explainWait covers a job that is yet to start, or to start again.
func (q *inquiry) explainWait() {
	job := &q.job
	if q.last.Kind == eventlog.Retried && q.last.Reason != eventlog.ReasonManual {
		q.find("failed", "", "Attempt %d of %d failed: %s", job.Attempts, job.MaxAttempts, q.lastError())
	}
	due := q.live.Due(job.ID)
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
	q.explainLingering()
	held := q.explainHolds()
	able := q.explainWorkers()
	if due {
		q.explainLine(able, held)
	}
}

// explainWorkers returns the connected workers that could run the job, and says why if there are none.
func (q *inquiry) explainWorkers() (able []*member) {
	job := &q.job
	var silent, elsewhere int
	for _, m := range q.roster.members {
		switch {
		case !m.taker.Tasks[job.Task]:
		case !m.taker.Serves(job.Queue):
			elsewhere++
		case m.silence() > silentAfter:
			silent++
		default:
			able = append(able, m)
		}
	}
	start := fmt.Sprintf("Start a worker that handles %q.", job.Task)
	switch seen := q.live.TaskSeen(job.Task); {
	case len(able) > 0:
	case silent > 0:
		q.find("worker_silent", "They may be frozen or cut off; `rewindq workers` names them. "+start,
			"Every worker that could run it is silent (%s).", plural(silent, "worker"))
	case elsewhere > 0:
		q.find("no_worker", fmt.Sprintf("Start one that serves queue %q.", job.Queue),
			"No worker for task %q serves queue %q.", job.Task, job.Queue)
	case seen.IsZero():
		q.find("unknown_task", "Check the task's spelling. "+start, "No worker has ever handled task %q.", job.Task)
	default:
		if left := q.roster.taskLeft[job.Task]; left.After(seen) {
			seen = left
		}
		q.find("no_worker", start, "No worker for task %q is connected, and none has been seen since %s.", job.Task, q.when(seen))
	}
	return able
}

// explainLine says how many due jobs will be claimed first by the workers that
// could run this one or, if there are none, in its queue.
func (q *inquiry) explainLine(able []*member, held bool) {
	job := &q.job
	ahead := q.live.Ahead(job.ID, func(queue, task string) bool {
		for _, m := range able {
			if m.taker.Serves(queue) && m.taker.Tasks[task] {
				return true
			}
		}
		return len(able) == 0 && queue == job.Queue
	})
	switch since := q.when(q.live.DueSince(job.ID)); {
	case ahead > 0 && held:
		q.find("behind", "", "It has been due since %s, behind %s.", since, plural(ahead, "job"))
	case ahead > 0:
		q.find("behind", "More workers or a higher concurrency would reach it sooner.", "It has been due since %s, behind %s.", since, plural(ahead, "job"))
	case !held:
		q.find("due", "", "It has been due since %s, and no job is ahead of it.", since)
	}
	slots, busy := 0, 0
	for _, m := range able {
		slots, busy = slots+m.Concurrency, busy+len(q.live.ClaimsOf(m.ID))
	}
	if slots > 0 && busy >= slots {
		q.find("workers_busy", "It moves up as those jobs end.", "The workers that could run it are busy, with %s.", plural(busy, "running job"))
	}
	switch q.live.Suspicion(job.ID) {
	case projection.Suspect:
		q.find("suspect", "", "Its worker has died under it, so the process that takes it starts no other job until it ends.")
	case projection.Solo:
		q.find("suspect", "A worker that has just started, or is idle, takes it first.",
			"Its last attempt was lost along with others, so it gets one more in a process that runs nothing else.")
	}
}
