package engine_test

import (
	"testing/synctest"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// A client is a worker whose every exchange the test spells out. It has no lock, until it takes one.
type client struct {
	q    *rig
	info projection.WorkerInfo
	turn int64
}

func (q *rig) newClient(id string) *client {
	return &client{q: q, info: projection.WorkerInfo{ID: id, Name: id, Process: id, Tasks: []string{task.Name()}}}
}

func (c *client) lock() *files.Lock {
	lock, err := presence.Hold(c.q.config.Path, c.info.ID)
	c.q.ok(err)
	c.q.t.Cleanup(lock.Release)
	return lock
}

// try sends x as the client's next turn, unless x names its turn.
func (c *client) try(x backend.Exchange) (backend.Assignment, error) {
	x.Worker = c.info
	if x.Turn == 0 {
		c.turn++
		x.Turn = c.turn
	}
	if err := c.q.do(&x); err != nil {
		return backend.Assignment{}, err
	}
	return x.Reply, nil
}

func (c *client) send(x backend.Exchange) backend.Assignment {
	c.q.t.Helper()
	reply, err := c.try(x)
	c.q.ok(err)
	return reply
}

// claim takes the next job, while it holds no other.
func (c *client) claim() int64 {
	c.q.t.Helper()
	claims := c.send(backend.Exchange{Free: 1}).Claims
	if len(claims) != 1 {
		c.q.t.Fatalf("%s was given %+v, want one claim", c.info.ID, claims)
	}
	return claims[0].Claim
}

// listen leaves an exchange open, as an idle worker does.
func (c *client) listen(x backend.Exchange) <-chan backend.Assignment {
	c.turn++
	x.Turn, x.Wait = c.turn, backend.Forever
	replies := make(chan backend.Assignment, 1)
	go func() {
		reply, _ := c.try(x) // It fails if the test ends first.
		replies <- reply
	}()
	synctest.Wait()
	return replies
}

func report(claim int64, outcome queue.Kind) backend.Exchange {
	return backend.Exchange{Reports: []rules.Report{{Claim: claim, Outcome: outcome}}}
}

func holding(claims ...int64) backend.Exchange { return backend.Exchange{Holding: claims} }
