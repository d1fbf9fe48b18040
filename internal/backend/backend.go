// Package backend is the seam between the public API and whatever answers it:
// the engine in this process, or a client of another's.
//
// A feature adds a call here, a case in the engine, and a method in package queue.
package backend

import (
	"context"
	"reflect"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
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
		if err := projection.CheckName("request id", *write.RequestID()); err != nil {
			return err
		}
	}
	if checker, ok := call.(Checker); ok {
		return checker.Check(now)
	}
	return nil
}

// Changes reports whether a call can change the queue.
func Changes(call Call) bool {
	switch c := call.(type) {
	case Write, *Batch, *Exchange, *Rewrite:
		return true
	case *Prune:
		return !c.DryRun
	}
	return false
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
	// Patience points to the longest that it will.
	Patience() *eventlog.Seconds
}

// Waits makes a call a [Waiter].
type Waits struct {
	Wait eventlog.Seconds `json:"wait_seconds,omitzero"`
}

// Forever is the patience of a caller that has nothing else to do.
const Forever = eventlog.Seconds(1<<63 - 1)

// Patience implements [Waiter].
func (w *Waits) Patience() *eventlog.Seconds { return &w.Wait }

// Calls holds each call's type under its name on the wire.
var Calls = map[string]reflect.Type{
	"enqueue":         reflect.TypeFor[Enqueue](),
	"retry":           reflect.TypeFor[Retry](),
	"cancel":          reflect.TypeFor[Cancel](),
	"exchange":        reflect.TypeFor[Exchange](),
	"get":             reflect.TypeFor[Get](),
	"list":            reflect.TypeFor[List](),
	"history":         reflect.TypeFor[History](),
	"events":          reflect.TypeFor[Events](),
	"stats":           reflect.TypeFor[Stats](),
	"workers":         reflect.TypeFor[Workers](),
	"info":            reflect.TypeFor[Info](),
	"explain":         reflect.TypeFor[Explain](),
	"errors":          reflect.TypeFor[Errors](),
	"prune":           reflect.TypeFor[Prune](),
	"set_retention":   reflect.TypeFor[SetRetention](),
	"settings":        reflect.TypeFor[Settings](),
	"bulk":            reflect.TypeFor[Bulk](),
	"set_paused":      reflect.TypeFor[SetPaused](),
	"set_limit":       reflect.TypeFor[SetLimit](),
	"set_schedule":    reflect.TypeFor[SetSchedule](),
	"remove_schedule": reflect.TypeFor[RemoveSchedule](),
	"set_schema":      reflect.TypeFor[SetSchema](),
	"activity":        reflect.TypeFor[Activity](),
	"measure":         reflect.TypeFor[Measure](),
	"rewrite":         reflect.TypeFor[Rewrite](),
	"verify":          reflect.TypeFor[Verify](),
}
