package engine_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// holdOne leaves the client with a claim that the engine knows it to hold.
func (c *client) holdOne() int64 {
	c.q.enqueue(1)
	claim := c.claim()
	c.send(backend.Exchange{Since: c.turn, Holding: []int64{claim}})
	return claim
}

func TestABriefExchangeKeepsOlderClaimsAndGetsALostOneAgain(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		c := q.newClient("w")
		c.holdOne()
		c.info.Tasks = nil
		q.enqueue(1)
		ask := backend.Exchange{Since: c.turn, Free: 2}
		lost := c.send(ask)
		equal(t, "claims", len(lost.Claims), 1)
		equal(t, "the next turn's reply", c.send(ask), lost)
		ask.Turn = c.turn
		equal(t, "the same turn's reply", c.send(ask), lost)
		c.send(backend.Exchange{Since: ask.Since})
		q.expectStory(1, "enqueued claimed")
		q.expectStory(2, "enqueued claimed released:undelivered")
	})
}

func TestABriefWorkerHearsOfACancellationUntilItAcknowledges(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		c := q.newClient("w")
		claims := []int64{c.holdOne()}
		beat := backend.Exchange{Since: c.turn}
		q.ok(q.Cancel(t.Context(), 1))
		equal(t, "at its next exchange", c.send(beat).Cancelled, claims)
		equal(t, "after a lost reply", c.send(beat).Cancelled, claims)
		equal(t, "once it is stopping", c.send(backend.Exchange{Since: c.turn, Stopping: claims}).Cancelled, nil)
		equal(t, "from then on", c.send(backend.Exchange{Since: c.turn}).Cancelled, nil)
		q.expectStory(1, "enqueued claimed cancelled")
	})
}

func TestABriefExchangeIsRefusedWholeUnlessTheRestIsKnown(t *testing.T) {
	for name, upset := range map[string]func(*rig, *backend.Exchange){
		"a new owner":    func(q *rig, _ *backend.Exchange) { restarts["after Close"](q, func() {}) },
		"a lost lease":   func(*rig, *backend.Exchange) { time.Sleep(2 * lease) },
		"an unseen turn": func(_ *rig, x *backend.Exchange) { x.Since, x.Turn = 8, 9 },
		"its own turn":   func(_ *rig, x *backend.Exchange) { x.Turn = x.Since },
		"a negative":     func(_ *rig, x *backend.Exchange) { x.Since = -1 },
		"leaving":        func(_ *rig, x *backend.Exchange) { x.Leaving = true },
		"a failed commit": func(q *rig, _ *backend.Exchange) {
			defer q.wrapCommits(refuse)()
			fails(q.t, q.do(twoJobs("")), queue.ErrOutcomeUnknown)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, q *rig) {
				c := q.newClient("w")
				x := report(c.holdOne(), queue.EventSucceeded)
				x.Since = c.turn
				upset(q, &x)
				equal(t, "commits", q.commitsOf(func() {
					_, err := c.try(x)
					fails(t, err, queue.ErrInvalid)
				}), 0)
			}, shortLease)
		})
	}
}

// A briefClient follows the protocol's rules for brief exchanges.
type briefClient struct {
	*client
	since    int64
	named    []int64         // by the reply of that turn
	running  map[int64]int64 // jobs, by claim
	stopping map[int64]bool
	reports  []rules.Report
}

// exchange reports whether the client has acted on a reply.
func (c *briefClient) exchange(free int, loseReply bool) bool {
	x := backend.Exchange{Since: c.since, Free: free, Reports: c.reports}
	listed := c.named
	if c.since == 0 {
		listed = c.held()
	}
	for _, claim := range listed {
		if c.stopping[claim] {
			x.Stopping = append(x.Stopping, claim)
		} else if c.running[claim] != 0 {
			x.Holding = append(x.Holding, claim)
		}
	}
	reply, err := c.try(x)
	if x.IsBrief() && errors.Is(err, queue.ErrInvalid) {
		c.since = 0
		return false
	}
	c.q.ok(err)
	if loseReply {
		return false
	}
	c.since, c.named, c.reports = c.turn, slices.Concat(reply.Cancelled, reply.Ended), nil
	for _, claim := range c.named {
		equal(c.q.t, "a claim to stop is held", c.running[claim] != 0 || c.stopping[claim], true)
		delete(c.running, claim)
		c.stopping[claim] = true
	}
	for _, claim := range reply.Claims {
		equal(c.q.t, "a new claim is held already", slices.Contains(c.held(), claim.Claim), false)
		c.running[claim.Claim], c.named = claim.Job, append(c.named, claim.Claim)
	}
	return true
}

func (c *briefClient) held() []int64 {
	return append(slices.Sorted(maps.Keys(c.running)), slices.Sorted(maps.Keys(c.stopping))...)
}

func (c *briefClient) finish(claim int64) {
	delete(c.running, claim)
	delete(c.stopping, claim)
	c.reports = append(c.reports, rules.Report{Claim: claim, Outcome: queue.EventReleased})
}

func TestABriefWorkerRunsJustTheJobsThatTheLogSays(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		const jobs = 12
		q.enqueue(jobs, queue.MaxAttempts(1000))
		random := rand.New(rand.NewPCG(1, 2))
		c := &briefClient{client: q.newClient("w"), running: map[int64]int64{}, stopping: map[int64]bool{}}
		for range 800 {
			job, held := 1+random.Int64N(jobs), c.held()
			switch n := random.IntN(100); {
			case n == 0:
				restarts["after a crash"](q, func() {})
			case n == 1:
				time.Sleep(2 * lease)
			case n < 15:
				_ = q.Cancel(t.Context(), job) // Many are refused, which is a case too.
			case n < 35:
				_ = q.Retry(t.Context(), job)
			case n < 55 && len(held) > 0:
				c.finish(held[random.IntN(len(held))])
			case c.exchange(random.IntN(4), random.IntN(3) == 0):
				var running []int64
				for job, err := range q.List(t.Context(), queue.Filter{State: queue.Running}) {
					q.ok(err)
					running = append(running, job.ID)
				}
				equal(t, "the jobs that it runs", slices.Sorted(maps.Values(c.running)), running)
			}
		}
	}, shortLease)
}
