package engine

import (
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// hear is the writer's side of an exchange: it records what the worker says, and squares the
// claims that it holds with those that it was given.
func (w *writer) hear(c *command) {
	d, x := &w.decider, c.request
	// A worker's first words to this engine could be old ones that a proxy has held up.
	known := w.workers.members[x.Worker.ID]
	doubtful := known.unheard() && !x.Leaving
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

// greet makes c its worker's open exchange, and announces the worker's tasks.
func (w *writer) greet(c *command) (*member, error) {
	r, x := &w.workers, c.request
	if (r.left[x.Worker.ID] || r.leftBefore[x.Worker.ID]) && !x.Leaving {
		return nil, projection.Invalid("worker %s has left; a worker that starts again needs a new id", x.Worker.ID)
	}
	if x.Leaving {
		c.free = 0
		if len(x.Holding)+len(x.Stopping) > 0 {
			return nil, projection.Invalid("a worker cannot leave while it holds claims; report on them first")
		}
	}
	m := r.members[x.Worker.ID]
	if m != nil && x.Turn < m.turn {
		return nil, projection.Invalid("the worker's turn %d came after its turn %d", x.Turn, m.turn)
	}
	if m == nil || m.taker.ID == "" || !sameInfo(&m.WorkerInfo, &x.Worker) {
		if err := x.Worker.Check(); err != nil {
			return nil, err
		}
		m = r.enlist(x.Worker.ID)
		w.introduce(m, x.Worker)
	}
	if m.exchange != nil {
		// The worker has given up on it, so what it was to deliver comes again.
		m.exchange.claims = nil
		w.answer(m)
	} else {
		r.asking = append(r.asking, m)
	}
	m.turn, m.exchange = x.Turn, c
	return m, nil
}

func sameInfo(a, b *backend.WorkerInfo) bool {
	return a.Name == b.Name && a.Version == b.Version && a.Process == b.Process && a.Concurrency == b.Concurrency && a.Draining == b.Draining &&
		slices.Equal(a.Tasks, b.Tasks) && slices.Equal(a.Queues, b.Queues)
}

func (w *writer) introduce(m *member, info backend.WorkerInfo) {
	m.WorkerInfo = info
	m.taker = projection.Taker{ID: info.ID, Name: info.Name, Version: info.Version, Tasks: setOf(info.Tasks), Queues: setOf(info.Queues)}
	if !info.Draining {
		m.taker.StaysSince = w.decider.Now
	}
	for _, task := range info.Tasks {
		w.decider.Announce(task, info.Name)
	}
	w.decider.End()
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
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
