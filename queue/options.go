package queue

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
)

type newJob = rules.NewJob

// An Option is a setting that is stored with a job. Of two that set the same
// thing, the later wins. One that is out of range makes the enqueue fail with
// [ErrInvalid].
type Option func(*newJob) error

// Delay makes the job due d after it is enqueued.
func Delay(d time.Duration) Option {
	return func(job *newJob) error {
		job.Delay, job.RunAt = Seconds(d), time.Time{}
		return nil
	}
}

// RunAt makes the job due at t, which must be in the years 1970 to 2261. The
// zero time means now.
func RunAt(t time.Time) Option {
	return func(job *newJob) error {
		job.Delay, job.RunAt = 0, t
		return nil
	}
}

// MaxAttempts is how often the job may fail before it is dead. The default is 3.
func MaxAttempts(n int) Option {
	return func(job *newJob) error {
		job.MaxAttempts = rules.Attempts(n)
		return limits.CheckMaxAttempts(n)
	}
}

// Backoff sets the wait before a retry: base after the first failure, doubled
// after each further one, and never more than limit. Jitter adds up to 10% or,
// near the limit, takes that off.
// A base of 0 retries at once. The default is 5 seconds, up to an hour.
func Backoff(base, limit time.Duration) Option {
	backoff := &eventlog.Backoff{Base: Seconds(base), Limit: Seconds(limit)}
	return func(job *newJob) error {
		job.Backoff = backoff
		return nil
	}
}

// Timeout cancels an attempt's context after d. If its handler then returns an
// error, the attempt has failed with [CauseTimeout]. The default, 0, means none.
func Timeout(d time.Duration) Option {
	return func(job *newJob) error {
		job.Timeout = Seconds(d)
		return nil
	}
}

// Priority puts the job ahead of all due jobs with a lower one. The default is 0.
// Among equals, the job that fell due first is claimed first, then the lowest id.
func Priority(n int) Option {
	return func(job *newJob) error {
		job.Priority = n
		return nil
	}
}

// InQueue puts the job in a named queue, which needs no setting up. The default is "default".
func InQueue(name string) Option {
	return func(job *newJob) error {
		job.Queue = name
		return limits.CheckName("queue name", name)
	}
}

// Header passes a string to the job's handler apart from its payload, such as the
// id of a trace. A job can have 32, of 8 KiB in all, without control characters.
func Header(name, value string) Option {
	return func(job *newJob) error {
		if job.Headers == nil {
			job.Headers = map[string]string{}
		}
		job.Headers[name] = value
		return nil
	}
}
