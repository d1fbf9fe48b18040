package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// outcomeOf says in a sentence where a job stands.
func outcomeOf(job queue.Job, now time.Time) string {
	attempts := words.Count(job.Attempts, "attempt")
	took := words.Duration(job.FinishedAt.Sub(job.CreatedAt))
	due := "due for " + words.Duration(min(now.Sub(job.RunAt), now.Sub(job.UpdatedAt)))
	if job.RunAt.After(now) {
		due = "due at " + words.Moment(job.RunAt, now)
	}
	switch job.State {
	case queue.Succeeded:
		return fmt.Sprintf("Succeeded on attempt %d, %s after it was created.", job.Attempts, took)
	case queue.Dead:
		return fmt.Sprintf("Dead after %s, %s after it was created.", attempts, took)
	case queue.Cancelled:
		if job.Attempts == 0 {
			return fmt.Sprintf("Cancelled before any attempt, %s after it was created.", took)
		}
		return fmt.Sprintf("Cancelled after %s, %s after it was created.", attempts, took)
	case queue.Running:
		return fmt.Sprintf("Running on %s for %s so far.", job.Worker, words.Duration(now.Sub(job.StartedAt)))
	case queue.Retrying:
		return fmt.Sprintf("Retrying: attempt %d of %d is %s.", job.Attempts+1, job.MaxAttempts, due)
	case queue.Waiting:
		return fmt.Sprintf("Waiting for %s to succeed.", words.Jobs(job.After))
	case queue.Queued:
		return fmt.Sprintf("Queued, and %s.", due)
	}
	return fmt.Sprintf("The job is %s.", job.State)
}

// nextStep says what a person can do about a job, if anything needs doing.
func (a *app) nextStep(history []queue.Change, now time.Time) string {
	last := history[len(history)-1]
	job, cause := last.Job, lastCause(history)
	retry, cancel := a.suggest("retry", decimal(job.ID)), a.suggest("cancel", decimal(job.ID))
	explain := a.suggest("explain", decimal(job.ID))
	switch {
	case job.State == queue.Succeeded:
		return ""
	case job.State == queue.Cancelled && last.Note == queue.NoteSucceeded:
		return "nothing; its handler had done the work, and a retry would repeat it"
	case job.State == queue.Waiting, job.State == queue.Cancelled && len(job.After) > 0:
		return "see where it stands with its parents: " + explain
	case job.State == queue.Cancelled:
		return "to run it after all: " + retry
	case job.State == queue.Running:
		return "let it finish, or stop it: " + cancel
	case job.State == queue.Dead && cause == queue.CauseUnknownTask:
		return "if the task's name is right, start a worker for it, which revives the job"
	case job.State == queue.Dead && cause == queue.CauseLost:
		return "find out why its worker died, then: " + retry
	case job.State == queue.Dead:
		return "fix the cause, then: " + retry
	case cause == queue.CauseUnknownTask && job.RunAt.After(now):
		return "start a worker for its task or, if the name is a typo: " + cancel
	case job.State == queue.Retrying && job.RunAt.After(now):
		return "wait, or run it now: " + retry
	case job.RunAt.After(now):
		return "wait, or call it off: " + cancel
	}
	return "see what it is waiting for: " + explain
}

// lastCause is the cause of a job's latest failure, if it has had one.
func lastCause(history []queue.Change) queue.Cause {
	for _, change := range slices.Backward(history) {
		if change.Kind == queue.EventFailed {
			return change.Cause
		}
	}
	return ""
}
