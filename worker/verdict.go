package worker

import (
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// One of these is the [context.Cause] when a handler's context is cancelled.
var (
	// ErrTimeout means that the attempt has run for its job's [queue.Timeout].
	ErrTimeout = errors.New("the job timed out")
	// ErrCancelled means that someone has cancelled the job.
	ErrCancelled = errors.New("the job was cancelled")
	// ErrShutdown means that the worker is stopping, and its grace is over. A
	// handler may also return it during the grace, to give its attempt back early.
	ErrShutdown = errors.New("the worker is shutting down")
	// ErrLost means that the queue has given the attempt up or, because a worker on
	// another machine cannot reach it, soon may.
	ErrLost = errors.New("the worker has lost its claim on the job")
)

// A verdict is a handler's error that says what is to become of the job.
type verdict struct {
	err       error
	cause     queue.Cause
	permanent bool
	snooze    bool
	wait      *queue.Seconds
}

func (v *verdict) Error() string { return v.err.Error() }
func (v *verdict) Unwrap() error { return v.err }

// Permanent marks err as one that a retry cannot mend: a handler that returns it,
// wrapped or not, makes its job dead at once. Permanent(nil) is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &verdict{err: err, permanent: true}
}

// RetryAfter fails the attempt with err and, if the job has attempts left, retries
// it after exactly d in place of its backoff. RetryAfter(d, nil) is nil.
func RetryAfter(d time.Duration, err error) error {
	if err == nil {
		return nil
	}
	return &verdict{err: err, wait: new(queue.Seconds(d))}
}

// Snooze returns an error that queues the job again after d. It is not a failure,
// and uses up no attempt.
func Snooze(d time.Duration) error {
	return &verdict{err: fmt.Errorf("snoozed for %s", d), snooze: true, wait: new(queue.Seconds(d))}
}

// AsSnooze reports whether a handler that returns err snoozes its job, and for how
// long. Middleware can use it to keep a [Snooze] from counting as a failure.
func AsSnooze(err error) (time.Duration, bool) {
	v := verdictOn(err)
	if !v.snooze {
		return 0, false
	}
	return v.wait.Duration(), true
}

// AsRetryAfter reports whether a handler that returns err sets the wait before
// its retry, as [RetryAfter] does, and to what.
func AsRetryAfter(err error) (time.Duration, bool) {
	v := verdictOn(err)
	if v.snooze || v.wait == nil {
		return 0, false
	}
	return v.wait.Duration(), true
}

// IsPermanent reports whether a handler that returns err makes its job dead at once, as [Permanent] does.
func IsPermanent(err error) bool { return verdictOn(err).permanent }
