package engine_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

func TestAClaimWhoseReplyWasLostIsDeliveredAgain(t *testing.T) {
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, q *rig) {
				q.enqueue(3, queue.Timeout(time.Minute))
				c, ask := q.newClient("w"), backend.Exchange{Free: 2}
				first := c.send(ask)
				equal(t, "claims", len(first.Claims), 2)
				equal(t, "the second reply", c.send(ask), first)
				restart(q, func() {})
				equal(t, "the third reply", c.send(ask), first)
				q.expectStory(1, "enqueued claimed")
				q.expectStory(3, "enqueued")
			})
		})
	}
}

func TestAnUndeliveredClaimWithoutRoomIsGivenBack(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		claim := c.claim()
		c.send(backend.Exchange{})
		equal(t, "refused", c.send(report(claim, queue.EventReleased)).Refused, []int64{claim})
		q.expectStory(1, "enqueued claimed released:undelivered")
	})
}

func TestARepeatedReportSucceedsAndAnotherIsRefused(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		claim := c.claim()
		failure := report(claim, queue.EventFailed)
		equal(t, "refused at first", c.send(failure).Refused, nil)
		other := q.newClient("other")
		other.send(report(other.claim(), queue.EventSucceeded))
		equal(t, "commits", q.commitsOf(func() {
			equal(t, "refused when repeated", c.send(failure).Refused, nil)
			equal(t, "refused when changed", c.send(report(claim, queue.EventSucceeded)).Refused, []int64{claim})
		}), 0)
		q.expectStory(1, "enqueued claimed failed:error retried claimed succeeded")
	}, checkpointEvery(1))
}

func TestAReportOnAClaimThatIsNotTheWorkersChangesNothing(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		theirs := q.newClient("holder").claim()
		for _, claim := range []int64{theirs, -1, 0, 1, 999} {
			equal(t, "refused", q.newClient("w").send(report(claim, queue.EventSucceeded)).Refused, []int64{claim})
		}
		q.expectStory(1, "enqueued claimed")
	})
}

func TestAnOvertakenTurnHasNoEffect(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(2)
		c := q.newClient("w")
		c.turn = 5
		claim := c.claim()
		_, err := c.try(backend.Exchange{Turn: 5}) // It does not know of the claim, and would give it back.
		fails(t, err, queue.ErrInvalid)

		last := report(claim, queue.EventSucceeded)
		last.Leaving = true
		c.send(last)
		equal(t, "refused when the last is repeated", c.send(last).Refused, nil)
		_, err = c.try(backend.Exchange{Turn: 5, Free: 1})
		fails(t, err, queue.ErrInvalid)
		q.expectStory(1, "enqueued claimed succeeded")
		q.expectStory(2, "enqueued")
	})
}

func TestAnOvertakenTurnHasNoEffectAfterAFailedCommit(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		c.turn = 5
		c.claim()
		heal := q.wrapCommits(refuse)
		fails(t, q.do(twoJobs("")), queue.ErrOutcomeUnknown)
		heal()
		_, err := c.try(backend.Exchange{Turn: 5})
		fails(t, err, queue.ErrInvalid)
		q.expectStory(1, "enqueued claimed")
	})
}

func TestANewExchangeReplacesAnOpenOne(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		c := q.newClient("w")
		old, current := c.listen(backend.Exchange{Free: 1}), c.listen(backend.Exchange{Free: 1})
		q.enqueue(1)
		equal(t, "claims of the old", len((<-old).Claims), 0)
		equal(t, "claims of the new", len((<-current).Claims), 1)
	})
}

func TestAnExchangeWaitsNoLongerThanItsPatience(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		start := time.Now()
		reply := q.newClient("w").send(backend.Exchange{Free: 1, Waits: backend.Waits{Wait: queue.Seconds(7 * time.Second)}})
		equal(t, "the wait", time.Since(start), 7*time.Second)
		equal(t, "claims", len(reply.Claims), 0)
	})
}

func TestAWorkerHearsOfACancellationUntilItAcknowledges(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		claims := []int64{c.claim()}
		open := c.listen(holding(claims...))
		q.ok(q.Cancel(t.Context(), 1))
		equal(t, "at once", (<-open).Cancelled, claims)
		equal(t, "after a lost reply", c.send(holding(claims...)).Cancelled, claims)
		equal(t, "once it is stopping", c.send(backend.Exchange{Stopping: claims}).Cancelled, nil)
		equal(t, "refused", c.send(report(claims[0], queue.EventSucceeded)).Refused, claims)
		q.expectStory(1, "enqueued claimed cancelled noted")
	})
}

func TestANoteSentTwiceIsStoredOnce(t *testing.T) {
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(_ *testing.T, q *rig) {
				q.enqueue(1)
				c := q.newClient("w")
				x := holding(c.claim())
				for i, text := range []string{"one", "two\x1b"} {
					x.Notes = append(x.Notes, rules.Note{Claim: x.Holding[0], Number: i + 1, Kind: queue.NoteLog, Text: text})
					c.send(x)
					restart(q, func() {})
				}
				q.expectStory(1, `enqueued claimed noted:one noted:two\x1b`)
			})
		})
	}
}

func TestABadExchangeIsRefusedWhole(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(2)
		c := q.newClient("w")
		claim := c.claim()
		good := rules.Report{Claim: claim, Outcome: queue.EventSucceeded}
		for _, x := range []backend.Exchange{
			{Free: -1},
			{Leaving: true, Holding: []int64{999}},
			{Notes: []rules.Note{{Claim: claim, Kind: queue.NoteLog}}},
			{Notes: []rules.Note{{Claim: claim, Number: 1, Kind: "shout"}}},
			report(claim, queue.EventDead),
			{Reports: []rules.Report{{Claim: claim, Outcome: queue.EventFailed, Cause: queue.CauseLost}}},
		} {
			x.Reports = append(x.Reports, good)
			_, err := c.try(x)
			fails(t, err, queue.ErrInvalid)
		}
		_, err := q.newClient("a/b").try(backend.Exchange{Free: 1})
		fails(t, err, queue.ErrInvalid)
		q.expectStory(1, "enqueued claimed")
		q.expectStory(2, "enqueued")
	})
}
