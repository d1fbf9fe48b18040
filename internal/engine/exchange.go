package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/query"
)

// Exchange is the caller's side of a worker's call. The writer names the claims;
// their payloads are read here, while it goes on to the next commit.
func (e *Engine) Exchange(ctx context.Context, call *backend.Exchange) error {
	for { // Asking again is what a worker does whose reply was lost.
		err := e.exchangeOnce(ctx, call)
		unreadable, ok := errors.AsType[*unreadableClaim](err)
		if !ok || !errors.Is(err, errs.ErrDamaged) || e.writeOwn(ctx, commandBytes, unreadable.fail) != nil {
			return err
		}
		e.config.Log(slog.LevelError, "rewindq: a job cannot be read, and is now dead",
			slog.Int64("job", unreadable.claim.Job), slog.Any("error", errs.Advise(unreadable.error)))
	}
}

func (e *Engine) exchangeOnce(ctx context.Context, call *backend.Exchange) error {
	c := &command{pendingExchange: &pendingExchange{request: call, free: call.Free}, size: commandBytes, done: make(chan struct{})}
	for i := range call.Reports {
		c.size += commandBytes + len(call.Reports[i].Result) + len(call.Reports[i].Error)
	}
	for i := range call.Notes {
		c.size += commandBytes + len(call.Notes[i].Text) + len(call.Notes[i].Value)
	}
	if err := e.submit(c); err != nil {
		return err
	}
	answered := waitFor(ctx, c.done, call.Wait)
	if !answered {
		if call.Wait > 0 || ctx.Err() != nil {
			c.answerNow.Store(true)
			e.inbox.wake()
		}
		answered = waitFor(ctx, c.done, backend.Forever)
	}
	c.caller.Leave()
	if !answered {
		return ctx.Err()
	}
	if c.err != nil {
		return c.err
	}
	call.Reply = backend.Assignment{
		Claims: make([]backend.Claim, len(c.claims)), Cancelled: c.cancelled, Ended: c.ended,
		Throttled: c.throttled, Recovering: c.recovering, Lease: eventlog.Seconds(e.config.Lease), Brief: !call.Leaving,
	}
	for _, report := range c.unmatched {
		repeat, err := query.IsRepeat(e, report)
		if err != nil {
			return err
		}
		if !repeat {
			call.Reply.Refused = append(call.Reply.Refused, report.Claim)
		}
	}
	return e.readPayloads(c.claims, call.Reply.Claims)
}
