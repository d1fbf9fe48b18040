package index

import (
	"fmt"
	"hash/maphash"
	"sync/atomic"
	"time"
	"unique"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

// A Row is a job without its texts, which stay in the log. It points at the events that hold them, so nothing
// needs to read its whole history. It is small because every unfinished job has one in memory.
// Times are nanoseconds since 1970.
type Row struct {
	ID          int64
	First, Last int64 // the Seq of its first and its latest event
	claimed     int64 // the Seq of its latest claim, or 0
	State       projection.State
	ChangedAt   int64
	shared      unique.Handle[shared]
	constraints *constraints
	links       *links

	RunAt, StartedAt      int64
	runMicros             int64 // with retries and runs, what it adds to its queue's tally
	retries, runs         int32
	Priority              int32
	Attempts, MaxAttempts int32
	Events                uint32 // how many it has
	losses                uint8  // attempts of this budget whose worker died
	NoHandler             bool   // no handler has seen it since it failed for want of one
	ExtraAttempt          bool   // it has been given one, which must run alone
	Blocked               bool   // it has yet to see all its parents succeed
	firstIsIndexed        bool   // see Indexed
}

// shared holds what many jobs have in common, so that they keep one copy.
type shared struct {
	task, queue string
	backoff     eventlog.Backoff
	budget      int32
}

var (
	recentShared [256]atomic.Pointer[unique.Handle[shared]]
	sharedSeed   = maphash.MakeSeed()
)

// intern keeps a small cache before [unique.Make], which costs five times as much.
func intern(s shared) unique.Handle[shared] {
	recent := &recentShared[uint8(maphash.String(sharedSeed, s.task)+3*maphash.String(sharedSeed, s.queue))]
	if last := recent.Load(); last != nil && last.Value() == s {
		return *last
	}
	handle := unique.Make(s)
	recent.Store(&handle)
	return handle
}

// Task is the name of the job's task.
func (r *Row) Task() string { return r.shared.Value().task }

// Queue is the name of the job's queue.
func (r *Row) Queue() string { return r.shared.Value().queue }

// Backoff is the job's wait before a retry.
func (r *Row) Backoff() eventlog.Backoff { return r.shared.Value().backoff }

// Budget is the attempts that the job was enqueued with, which a retry grants again.
func (r *Row) Budget() int32 { return r.shared.Value().budget }

// TimeOf converts one of a row's times.
func TimeOf(nanos int64) time.Time { return time.Unix(0, nanos).UTC() }

// Apply moves the job on by its next event, or fails and leaves it as it was.
func (r *Row) Apply(e *eventlog.Event) error {
	if e.Prev != r.Last || r.ID != 0 && e.Job != r.ID {
		return fmt.Errorf("%w: event %d of job %d follows event %d, not event %d of job %d",
			errs.ErrDamaged, e.Seq, e.Job, e.Prev, r.Last, r.ID)
	}
	next, err := r.State.After(e)
	if err != nil {
		return err
	}
	now := e.Time.UnixNano()
	switch e.Kind {
	case eventlog.Enqueued:
		*r = Row{
			ID: e.Job, First: e.Seq, RunAt: e.RunAt.UnixNano(), Blocked: e.Waiting,
			shared: intern(shared{e.Task, e.Queue, e.Backoff, int32(e.MaxAttempts)}), constraints: constraintsOf(e.Key, e.Unique, e.After),
			Priority: int32(e.Priority), MaxAttempts: int32(e.MaxAttempts),
		}
	case eventlog.Unblocked:
		r.Blocked = false
	case eventlog.Claimed:
		r.Attempts++
		r.StartedAt, r.claimed = now, e.Seq
	case eventlog.Succeeded, eventlog.Failed:
		r.endAttempt(now, e.Cause)
	case eventlog.Retried:
		r.retry(e)
	case eventlog.Released:
		r.Attempts--
		r.RunAt = e.RunAt.UnixNano()
	}
	if e.Note != eventlog.NoteDuplicate { // There, nothing has happened to the job itself.
		r.ChangedAt = now
	}
	r.link(e)
	r.State, r.Last = next, e.Seq
	r.Events++
	return nil
}

func (r *Row) retry(e *eventlog.Event) {
	r.RunAt, r.Blocked = e.RunAt.UnixNano(), e.Waiting
	if r.State != projection.Retrying {
		r.retries++
	}
	if e.MaxAttempts != 0 {
		r.MaxAttempts = int32(e.MaxAttempts)
		r.ExtraAttempt = e.Reason == eventlog.ReasonCrash
		r.NoHandler = false // A person may have chosen its time, which the first worker for its task must not undo.
		r.losses = 0
	}
}

func (r *Row) endAttempt(now int64, cause eventlog.Cause) {
	switch cause {
	case eventlog.CauseLost:
		r.losses = min(r.losses+1, 2) // Suspicion needs no more. Nobody knows how long it ran.
	case eventlog.CauseUnknownTask:
		r.NoHandler = true
	default:
		r.NoHandler = false
		r.runs++
		r.runMicros += max(now-r.StartedAt, 0) / int64(time.Microsecond)
	}
}

// DueAt reports whether the job's time has come. A job that was due when it
// last changed stays due, even if the clock is then set back.
func (r *Row) DueAt(now int64) bool { return r.RunAt <= max(now, r.ChangedAt) }

// DueSince is when a job that is due could first have run: not before its time, nor
// before the event that let it, such as the success of its last parent.
func (r *Row) DueSince() int64 { return max(r.RunAt, r.ChangedAt) }
