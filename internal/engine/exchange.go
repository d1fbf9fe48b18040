package engine

import (
	"context"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// exchange is the caller's side of a worker's call. The writer names the claims;
// their payloads are read here, while it goes on to the next commit.
func (e *Engine) exchange(ctx context.Context, call *backend.Exchange) error {
	for { // Asking again is what a worker does whose reply was lost.
		if err := e.exchangeOnce(ctx, call); err == nil || !e.giveUpOn(ctx, err) {
			return err
		}
	}
}

func (e *Engine) exchangeOnce(ctx context.Context, call *backend.Exchange) error {
	c := e.newCommand(call)
	c.asking = &asking{request: call, free: call.Free}
	for i := range call.Reports {
		c.size += 64 + len(call.Reports[i].Result) + len(call.Reports[i].Error)
	}
	for i := range call.Notes {
		c.size += 64 + len(call.Notes[i].Text) + len(call.Notes[i].Value)
	}
	if err := e.submit(c); err != nil {
		return err
	}
	answered := waitFor(ctx, c.done, call.Wait)
	if !answered {
		if call.Wait > 0 || ctx.Err() != nil {
			c.impatient.Store(true)
			e.inbox.ring()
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
		Throttled: c.throttled, Recovering: c.recovering, Lease: eventlog.Seconds(e.config.Lease),
	}
	if err := e.readPayloads(c.claims, call.Reply.Claims); err != nil || len(c.unmatched) == 0 {
		return err
	}
	return e.view(func(v *view) (err error) {
		call.Reply.Refused, err = v.refusals(c.unmatched)
		return err
	})
}

func (e *Engine) readPayloads(claims []projection.Claim, into []backend.Claim) error {
	if len(claims) == 0 {
		return nil
	}
	read := func(r *eventlog.Reader) error {
		var job eventlog.Event
		for i, claim := range claims {
			if err := r.Event(claim.Enqueued, &job); err != nil {
				return &unreadable{error: err, claim: claim}
			}
			into[i] = backend.Claim{
				Claim: claim.Seq, Job: claim.Job, UID: job.UID(), Attempt: claim.Attempt, MaxAttempts: claim.Allowed,
				Task: job.Task, Queue: job.Queue, Payload: job.Payload, Timeout: job.Timeout,
				Key: job.Key, Headers: job.Headers, Parents: job.After, Tick: projection.Tick(&job),
			}
			if claim.HasSteps {
				history, err := r.Chain(claim.Seq, nil)
				if err != nil {
					return &unreadable{error: err, claim: claim}
				}
				into[i].Steps = projection.Steps(history)
			}
		}
		return nil
	}
	// The lock would wait out the next commit, and these events cannot change. So
	// it is needed only if the file is being replaced.
	if e.log.Load().Read(read) == nil {
		return nil
	}
	return e.read(read)
}

// refusals returns the claims of those reports that do not repeat an accepted one.
func (v *view) refusals(reports []*projection.Report) (refused []int64, err error) {
	for _, report := range reports {
		var claimed eventlog.Event
		var history []eventlog.Event
		if v.Event(report.Claim, &claimed) == nil && claimed.Kind == eventlog.Claimed {
			history, err = v.history(claimed.Job)
			if err != nil {
				return nil, err
			}
		}
		if !report.Repeats(history) {
			refused = append(refused, report.Claim)
		}
	}
	return refused, nil
}
