package worker

import (
	"context"
	"errors"
)

// withTimeout returns the handler's context, and a function that stops its timers.
func (a *attempt) withTimeout() (context.Context, func()) {
	if a.Timeout == 0 {
		return a.ctx, func() {}
	}
	ctx, cancel := context.WithTimeoutCause(a.ctx, a.Timeout.Duration(), ErrTimeout)
	unwatch := context.AfterFunc(ctx, a.startStuckTimer)
	stop := func() {
		unwatch()
		cancel()
	}
	clock := a.worker.fakeClock()
	if clock == nil {
		return ctx, stop
	}
	timer := clock.AfterFunc(a.Timeout.Duration(), func() { a.stop(ErrTimeout) })
	return newFakeClockContext(ctx), func() {
		timer.Stop()
		stop()
	}
}

// A fakeClockContext reports a cancellation by [ErrTimeout] as a deadline. It has
// a channel of its own, so that contexts derived from it ask it for their error.
type fakeClockContext struct {
	context.Context
	done chan struct{}
}

func newFakeClockContext(parent context.Context) context.Context {
	ctx := &fakeClockContext{parent, make(chan struct{})}
	context.AfterFunc(parent, func() { close(ctx.done) })
	return ctx
}

func (c *fakeClockContext) Done() <-chan struct{} { return c.done }

func (c *fakeClockContext) Err() error {
	err := c.Context.Err()
	if err == nil {
		return nil
	}
	<-c.done // An error promises that Done is closed.
	if errors.Is(context.Cause(c.Context), ErrTimeout) {
		return context.DeadlineExceeded
	}
	return err
}
