package projection

import (
	"fmt"
	"hash/maphash"
	"sync/atomic"
	"time"
	"unique"

	"github.com/rewindq/rewindq/eventlog"
)

// A Row is a job without its texts, which stay in the log. It is small because
// every unfinished job has one in memory. Times are nanoseconds since 1970.
type Row struct {
	ID          int64
	First, Last int64 // the Seq of its first and its latest event
	State       State
	ChangedAt   int64
	spec        unique.Handle[spec]
	ties        *ties

	createdAt, runAt, startedAt int64
	priority                    int32
	attempts, maxAttempts       int32
	budget                      int32 // the attempts that a manual retry grants
	losses                      int32 // attempts of this budget whose worker died
	stranded                    bool  // its last attempt found no handler
	solo                        bool  // it has been given an extra attempt, which must run alone
	blocked                     bool  // it has yet to see all its parents succeed
	steps                       int32 // how many it has recorded

	retries, runs int32 // what it adds to its queue's totals
	runMicros     int64
}

// A spec holds what many jobs have in common, so that they share one copy.
type spec struct {
	task, queue string
	backoff     eventlog.Backoff
}

var (
	recentSpecs [256]atomic.Pointer[unique.Handle[spec]]
	specSeed    = maphash.MakeSeed()
)

// intern keeps a small cache before [unique.Make], which costs five times as much.
func intern(s spec) unique.Handle[spec] {
	recent := &recentSpecs[uint8(maphash.String(specSeed, s.task)+3*maphash.String(specSeed, s.queue))]
	if last := recent.Load(); last != nil && last.Value() == s {
		return *last
	}
	handle := unique.Make(s)
	recent.Store(&handle)
	return handle
}

// Task is the name of the job's task.
func (r *Row) Task() string { return r.spec.Value().task }

// Queue is the name of the job's queue.
func (r *Row) Queue() string { return r.spec.Value().queue }

// apply moves the job on by its next event, or fails and leaves it as it was.
func (r *Row) apply(e *eventlog.Event) error {
	if e.Prev != r.Last || r.ID != 0 && e.Job != r.ID {
		return fmt.Errorf("%w: event %d of job %d follows event %d, not event %d of job %d",
			eventlog.ErrDamaged, e.Seq, e.Job, e.Prev, r.Last, r.ID)
	}
	next, err := r.State.after(e)
	if err != nil {
		return err
	}
	now := e.Time.UnixNano()
	switch e.Kind {
	case eventlog.Enqueued:
		r.ID, r.First, r.createdAt, r.runAt = e.Job, e.Seq, now, e.RunAt.UnixNano()
		r.spec = intern(spec{e.Task, e.Queue, e.Backoff})
		r.ties, r.blocked = tiesOf(e), e.Waiting
		r.priority, r.maxAttempts, r.budget = int32(e.Priority), int32(e.MaxAttempts), int32(e.MaxAttempts)
	case eventlog.Unblocked:
		r.blocked = false
	case eventlog.Noted:
		if e.Note == eventlog.NoteStep {
			r.steps++
		}
		if e.Note == eventlog.NoteDuplicate { // Nothing has happened to the job itself.
			now = r.ChangedAt
		}
	case eventlog.Claimed:
		r.attempts++
		r.startedAt = now
	case eventlog.Succeeded, eventlog.Failed:
		r.endAttempt(now, e.Cause)
	case eventlog.Retried:
		r.runAt, r.blocked = e.RunAt.UnixNano(), e.Waiting
		if r.State != Retrying {
			r.retries++
		}
		if e.MaxAttempts != 0 {
			r.maxAttempts = int32(e.MaxAttempts)
			r.solo = e.Reason == eventlog.ReasonCrash
			r.stranded = false // A person may have chosen its time, which the first worker for its task must not undo.
			r.losses = 0
		}
	case eventlog.Released:
		r.attempts--
		r.runAt = e.RunAt.UnixNano()
	}
	r.State, r.Last, r.ChangedAt = next, e.Seq, now
	return nil
}

func (r *Row) endAttempt(now int64, cause eventlog.Cause) {
	switch cause {
	case eventlog.CauseLost:
		r.losses++ // Nobody knows how long it ran.
	case eventlog.CauseUnknownTask:
		r.stranded = true
	default:
		r.stranded = false
		r.runs++
		r.runMicros += max(now-r.startedAt, 0) / int64(time.Microsecond)
	}
}

// dueAt reports whether the job's time has come. A job that was due when it
// last changed stays due, even if the clock is then set back.
func (r *Row) dueAt(now int64) bool { return r.runAt <= max(now, r.ChangedAt) }

// dueSince is when a job that is due could first have run: not before its time, nor
// before the event that let it, such as the success of its last parent.
func (r *Row) dueSince() int64 { return max(r.runAt, r.ChangedAt) }

// A Suspicion says how likely it is that a job kills the process that runs it.
type Suspicion uint8

// The degrees of suspicion.
const (
	// Trusted jobs run beside any others.
	Trusted Suspicion = iota
	// A Suspect was lost twice, or once and has one attempt left. While it runs, its process starts no other job.
	Suspect
	// A Solo job lost its last attempt along with others. It gets one more, in a process that runs nothing else.
	Solo
)

func (r *Row) suspicion() Suspicion {
	attempt := r.attempts // the one that runs, or is next
	if r.State != Running {
		attempt++
	}
	switch {
	case r.solo:
		return Solo
	case r.losses >= 2, r.losses == 1 && attempt >= r.maxAttempts:
		return Suspect
	}
	return Trusted
}

// Fields implements [eventlog.Record]. Of a finished job it keeps only what a
// filter needs: the rest is folded from the log when someone asks.
func (r *Row) Fields(c *eventlog.Codec) {
	var shared spec
	if !c.Decoding() {
		shared = r.spec.Value()
	}
	eventlog.Enum(c, &r.State, states)
	eventlog.Int(c, &r.Last)
	eventlog.Offset(c, &r.First, r.Last)
	eventlog.Int(c, &r.ChangedAt)
	c.Name(&shared.task)
	c.Name(&shared.queue)
	if !r.State.Finished() {
		shared.backoff.Fields(c)
		for _, t := range []*int64{&r.createdAt, &r.runAt, &r.startedAt} {
			eventlog.Offset(c, t, r.ChangedAt)
		}
		for _, n := range []*int32{&r.budget, &r.maxAttempts, &r.priority, &r.attempts, &r.retries, &r.runs, &r.losses} {
			eventlog.Int(c, n)
		}
		eventlog.Int(c, &r.runMicros)
		c.Bool(&r.stranded)
		c.Bool(&r.solo)
		eventlog.Int(c, &r.steps)
		r.tieFields(c)
	} else {
		r.keyField(c)
	}
	if c.Decoding() {
		r.spec = intern(shared)
	}
}

// Hash covers the part of r that a checkpoint keeps.
func (r *Row) Hash(seed maphash.Seed) uint64 {
	kept, shared := *r, r.spec.Value()
	if r.State.Finished() {
		kept = Row{ID: r.ID, First: r.First, Last: r.Last, State: r.State, ChangedAt: r.ChangedAt}
		shared.backoff, kept.ties = eventlog.Backoff{}, &ties{key: r.tied().key}
	}
	tied := kept.tied()
	var parents uint64
	for _, id := range tied.parents {
		parents += maphash.Comparable(seed, id)
	}
	kept.spec, kept.ties = unique.Handle[spec]{}, nil // Addresses, which differ between equal rows.
	return parents + maphash.Comparable(seed, struct {
		Row
		spec
		key, unique string
	}{kept, shared, tied.key, tied.unique})
}
