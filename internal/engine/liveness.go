package engine

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/presence"
)

const (
	livenessEvery = 100 * time.Millisecond
	// stalledAfter is a gap between rounds that shows this process was not listening.
	stalledAfter = 2 * time.Second
)

// The livenessCheck looks for dead workers among those without an open exchange. A
// healthy idle worker always has one, and death closes it, so an idle queue
// runs no check.
type livenessCheck struct {
	timer   *time.Timer
	armedAt time.Time // zero while the timer is off
	due     bool
	dead    []string // whose lock files go once their jobs' loss is on disk
}

func newLivenessCheck() livenessCheck {
	p := livenessCheck{timer: time.NewTimer(time.Hour)}
	p.timer.Stop()
	return p
}

func (p *livenessCheck) arm() {
	if p.armedAt.IsZero() || p.due {
		p.armedAt, p.due = time.Now(), false
		p.timer.Reset(livenessEvery)
	}
}

// recoverClaims deals with the workers that died while the queue had no owner.
func (w *writer) recoverClaims() {
	w.liveness.due, w.liveness.armedAt = true, time.Now()
	for _, id := range presence.List(w.config.Path) {
		if w.workers.byID[id] == nil {
			presence.Forget(w.config.Path, id)
		}
	}
	w.step(nil)
}

func (p *livenessCheck) run(w *writer) {
	if !p.due {
		return
	}
	now := time.Now()
	stalled := now.Sub(p.armedAt) > min(stalledAfter, livenessEvery+w.config.Lease/2)
	p.due, p.armedAt, p.dead = false, time.Time{}, nil
	var losses []loss
	for _, id := range slices.Sorted(maps.Keys(w.workers.byID)) {
		m := w.workers.byID[id]
		if m.exchange != nil {
			continue
		}
		status := w.probe(m)
		m.lockless = status == presence.NoLock
		if stalled || !m.lockless {
			m.leased = now // A lease counts only time in which the worker could have been answered.
		}
		switch {
		case status == presence.Dead:
			losses = append(losses, loss{claimsOf(w.live, id), "the worker's process ended while the job was running"})
			w.removeWorker(m)
			p.dead = append(p.dead, id)
		case m.lockless && w.backedUp(m):
			losses = append(losses, loss{claimsOf(w.live, id), "the job was running when this backup was made"})
			delete(w.workers.byID, id)
		case m.lockless && now.Sub(m.leased) > w.config.Lease:
			losses = append(losses, loss{claimsOf(w.live, id), fmt.Sprintf("the worker was silent for its whole lease of %s", w.config.Lease)})
			delete(w.workers.byID, id) // It may come back.
		}
	}
	w.lose(losses)
}

// probe asks a worker's lock, and logs the first of a run of failures.
func (w *writer) probe(m *workerState) presence.Status {
	status, err := presence.Probe(w.config.Path, m.ID)
	if err != nil && !m.unreadable {
		w.config.Log(slog.LevelWarn, "rewindq: cannot tell whether a worker is alive, so it keeps its jobs",
			slog.String("worker", cmp.Or(m.Name, m.ID)), slog.Any("error", err))
	}
	m.unreadable = err != nil
	return status
}

// backedUp reports whether a worker's claims came with a backup, and so were made on another file.
func (w *writer) backedUp(m *workerState) bool {
	if !m.unregistered() {
		return false
	}
	claims := claimsOf(w.live, m.ID)
	return len(claims) > 0 && claims[len(claims)-1].Seq < w.file.Load().BackupEnd()
}

// A loss is the claims of a worker that has died.
type loss struct {
	claims []*index.Claim
	why    string
}

func (w *writer) lose(losses []loss) {
	total := 0
	for _, l := range losses {
		total += len(l.claims)
	}
	for _, l := range losses {
		for _, claim := range l.claims {
			w.txn.Command(w.txn.Rules.Lose(claim, l.why, total > 1))
		}
	}
}

func (p *livenessCheck) afterCommit(w *writer) {
	for _, id := range p.dead {
		presence.Forget(w.config.Path, id)
	}
	p.dead = nil
	if len(w.workers.byID) > len(w.workers.waiting) {
		p.arm()
	}
}

func claimsOf(live *checkpoint.Live, workerID string) []*index.Claim {
	return index.SortClaims(slices.Collect(maps.Values(live.ClaimsOf(workerID))))
}
