package engine

import (
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// handleExchange is the writer's side of an exchange: it records what the worker says, and compares the
// claims that it holds with those that it was given.
func (w *writer) handleExchange(c *command) {
	t, x := &w.txn, c.request
	// A worker's first exchange with this engine could be an old one that a proxy has held up.
	known := w.workers.byID[x.Worker.ID]
	doubtful := known.unregistered() && !x.Leaving
	worker, err := w.registerWorker(c)
	if err != nil {
		c.err, w.answered = err, append(w.answered, c)
		return
	}
	for i := range x.Notes {
		if claim := w.live.ClaimsOf(worker.ID)[x.Notes[i].Claim]; claim != nil {
			t.Command(t.Rules.Note(claim, &x.Notes[i]))
		}
	}
	for i := range x.Reports {
		claim := w.live.ClaimsOf(worker.ID)[x.Reports[i].Claim]
		if claim == nil || claim.Cancelled {
			c.unmatched = append(c.unmatched, &x.Reports[i])
		}
		if claim != nil {
			t.Command(t.Rules.Report(claim, &x.Reports[i]))
		}
	}
	for _, claim := range worker.holdings.update(x, w.live.ClaimsOf(worker.ID)) {
		switch {
		case c.free > 0 && !claim.Cancelled:
			worker.deliver(claim)
		case doubtful:
			worker.holdings.awaitListing(claim)
			c.answerNow.Store(true) // Its next exchange will tell.
		default:
			t.Command(t.Rules.Withdraw(claim))
		}
	}
	w.findStops(worker)
	if x.Leaving {
		w.removeWorker(worker)
	}
}

// registerWorker makes c its worker's open exchange, and announces the worker's tasks.
func (w *writer) registerWorker(c *command) (*workerState, error) {
	r, x := &w.workers, c.request
	if (r.left[x.Worker.ID] || r.leftBefore[x.Worker.ID]) && !x.Leaving {
		return nil, errs.Invalid("worker %s has left; a worker that starts again needs a new id", x.Worker.ID)
	}
	if x.Leaving {
		c.free = 0
		if len(x.Holding)+len(x.Stopping) > 0 {
			return nil, errs.Invalid("a worker cannot leave while it holds claims; report on them first")
		}
	}
	m := r.byID[x.Worker.ID]
	if m != nil && x.Turn < m.turn {
		return nil, errs.Invalid("the worker's turn %d came after its turn %d", x.Turn, m.turn)
	}
	if x.IsBrief() && (!m.introduced() || m.turn < x.Since) {
		return nil, errs.Invalid("the queue does not know what the worker held in its turn %d; send a full exchange", x.Since)
	}
	if !x.IsBrief() && (!m.introduced() || !sameInfo(&m.WorkerInfo, &x.Worker)) {
		if err := backend.CheckWorker(&x.Worker); err != nil {
			return nil, err
		}
		m = r.add(x.Worker.ID)
		w.updateWorker(m, x.Worker)
	}
	if m.exchange != nil {
		// The worker has given up on it, so what it was to deliver comes again.
		m.exchange.claims = nil
		w.answer(m)
	} else {
		r.waiting = append(r.waiting, m)
	}
	m.turn, m.exchange = x.Turn, c
	return m, nil
}

func sameInfo(a, b *projection.WorkerInfo) bool {
	return a.Name == b.Name && a.Version == b.Version && a.Process == b.Process && a.Concurrency == b.Concurrency && a.Draining == b.Draining &&
		slices.Equal(a.Tasks, b.Tasks) && slices.Equal(a.Queues, b.Queues)
}

func (w *writer) updateWorker(m *workerState, info projection.WorkerInfo) {
	m.WorkerInfo = info
	m.takes = index.Worker{Tasks: setOf(info.Tasks), Queues: setOf(info.Queues)}
	if !info.Draining {
		m.takes.StaysSince = w.txn.Rules.Now
	}
	for _, task := range info.Tasks {
		w.txn.Announce(task, info.Name)
	}
	w.txn.End()
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
