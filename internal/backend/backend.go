// Package backend is the seam between the public API and whatever answers it:
// the engine in this process, or a client of another's.
//
// It holds the types of the calls. Package calls says how each is carried out.
package backend

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/limits"
)

// A Backend carries out calls. It is safe for concurrent use.
type Backend interface {
	// Do fills the call's reply, or returns an error.
	Do(ctx context.Context, call Call) error
	Close() error
}

// A Call is a request, whose exported fields are its JSON, with room for its reply.
type Call interface {
	// Answer points to the reply.
	Answer() any
}

// Replies makes a struct a [Call] with a reply of type R.
type Replies[R any] struct {
	Reply R `json:"-"`
}

// Answer implements [Call].
func (r *Replies[R]) Answer() any { return &r.Reply }

// A Checker is a call that can be wrong whatever the queue holds.
type Checker interface {
	Check(now time.Time) error
}

// Check refuses a call that is wrong whatever the queue holds.
func Check(call Call, now time.Time) error {
	if write, ok := call.(Write); ok && *write.RequestID() != "" {
		if err := limits.CheckName("request id", *write.RequestID()); err != nil {
			return err
		}
	}
	if checker, ok := call.(Checker); ok {
		return checker.Check(now)
	}
	return nil
}

// A Write is a call that the writer carries out as one command.
type Write interface {
	Call
	// RequestID points to the id under which it can be sent again and still happen once.
	RequestID() *string
}

// Once makes a call a [Write].
type Once struct {
	Request string `json:"request_id,omitzero"`
}

// RequestID implements [Write].
func (o *Once) RequestID() *string { return &o.Request }

// A Waiter is a call that may wait for something to say.
type Waiter interface {
	// MaxWait points to the longest that it will.
	MaxWait() *eventlog.Seconds
}

// Waits makes a call a [Waiter].
type Waits struct {
	Wait eventlog.Seconds `json:"wait_seconds,omitzero"`
}

// Forever is the wait of a caller that has nothing else to do.
const Forever = eventlog.Seconds(1<<63 - 1)

// MaxWait implements [Waiter].
func (w *Waits) MaxWait() *eventlog.Seconds { return &w.Wait }
