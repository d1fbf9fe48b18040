package engine

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// asking is the state of an exchange that the writer has not answered yet.
type asking struct {
	request   *backend.Exchange
	impatient atomic.Bool // its caller has gone, or its wait is over

	free             int
	claims           []projection.Claim
	cancelled, ended []int64
	throttled        bool
	unmatched        []*projection.Report // reports on claims that the worker no longer has
}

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
	if c.caller.Leave(); !answered {
		return ctx.Err()
	}
	if c.err != nil {
		return c.err
	}
	call.Reply = backend.Assignment{
		Claims: make([]backend.Claim, len(c.claims)), Cancelled: c.cancelled, Ended: c.ended,
		Throttled: c.throttled, Lease: eventlog.Seconds(e.config.Lease),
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
				Claim: claim.Seq, Job: claim.Job, Attempt: claim.Attempt, MaxAttempts: claim.Allowed,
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
			if history, err = v.history(claimed.Job); err != nil {
				return nil, err
			}
		}
		if !report.Repeats(history) {
			refused = append(refused, report.Claim)
		}
	}
	return refused, nil
}

// hear is the writer's side: it records what the worker says, and squares the
// claims that it holds with those that it was given.
func (w *writer) hear(c *command) {
	d, x := &w.decider, c.request
	// A worker's first words to this engine could be old ones that a proxy has held up.
	known := w.workers.members[x.Worker.ID]
	doubtful := known != nil && known.Name == "" && !x.Leaving
	member, err := w.greet(c)
	if err != nil {
		c.err, w.answered = err, append(w.answered, c)
		return
	}
	for i := range x.Notes {
		if claim := d.ClaimsOf(member.ID)[x.Notes[i].Claim]; claim != nil {
			d.Note(claim, &x.Notes[i])
		}
	}
	for i := range x.Reports {
		claim := d.ClaimsOf(member.ID)[x.Reports[i].Claim]
		if claim == nil || claim.Lingering {
			c.unmatched = append(c.unmatched, &x.Reports[i])
		}
		if claim != nil {
			d.Report(claim, &x.Reports[i])
		}
	}
	for _, claim := range undelivered(d.ClaimsOf(member.ID), x) {
		switch {
		case c.free > 0 && !claim.Lingering:
			c.hand(claim)
		case doubtful:
			c.impatient.Store(true) // Its next exchange will tell.
		default:
			d.Withdraw(claim)
		}
	}
	c.findStops(d.ClaimsOf(member.ID))
	if x.Leaving {
		w.dismiss(member)
	}
}

// undelivered returns the claims that a worker was given and does not know of.
func undelivered(given map[int64]*projection.Claim, x *backend.Exchange) (missing []*projection.Claim) {
	if len(given) == 0 {
		return nil
	}
	known := slices.Concat(x.Holding, x.Stopping)
	slices.Sort(known)
	for seq, claim := range given {
		if _, found := slices.BinarySearch(known, seq); !found {
			missing = append(missing, claim)
		}
	}
	return projection.SortClaims(missing)
}

func (a *asking) hand(claim *projection.Claim) {
	if a.claims == nil {
		a.claims = make([]projection.Claim, 0, min(max(len(a.request.Reports), 1), a.free))
	}
	a.claims = append(a.claims, *claim)
	a.free--
}

// findStops lists the held claims whose handlers should stop.
func (a *asking) findStops(given map[int64]*projection.Claim) {
	a.cancelled, a.ended = nil, nil
	for _, seq := range a.request.Holding {
		if claim := given[seq]; claim == nil {
			a.ended = append(a.ended, seq)
		} else if claim.Lingering {
			a.cancelled = append(a.cancelled, seq)
		}
	}
}

// canWait reports whether the exchange has nothing to hear yet, and will wait for it.
func (a *asking) canWait() bool {
	x := a.request
	return x.Wait > 0 && !x.Leaving && !a.impatient.Load() &&
		len(x.Notes)+len(x.Reports)+len(a.claims)+len(a.cancelled)+len(a.ended) == 0
}
