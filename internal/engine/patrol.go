package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/projection"
)

const (
	patrolEvery = 100 * time.Millisecond
	// stalledAfter is a gap between rounds that shows this process was not listening.
	stalledAfter = 2 * time.Second
)

// The patrol looks for dead workers among those without an open exchange. A
// healthy idle worker always has one, and death closes it, so an idle queue
// runs no patrol.
type patrol struct {
	timer   *time.Timer
	armedAt time.Time // zero while the timer is off
	due     bool
	dead    []string // whose lock files go once their jobs' loss is on disk
}

func newPatrol() patrol {
	p := patrol{timer: time.NewTimer(time.Hour)}
	p.timer.Stop()
	return p
}

func (p *patrol) arm() {
	if p.armedAt.IsZero() || p.due {
		p.armedAt, p.due = time.Now(), false
		p.timer.Reset(patrolEvery)
	}
}

// recoverClaims deals with the workers that died while the queue had no owner.
func (w *writer) recoverClaims() {
	w.patrol.due, w.patrol.armedAt = true, time.Now()
	for _, id := range presence.List(w.config.Path) {
		if w.workers.members[id] == nil {
			presence.Forget(w.config.Path, id)
		}
	}
	w.step(nil)
}

func (p *patrol) check(w *writer) {
	if !p.due {
		return
	}
	now := time.Now()
	stalled := now.Sub(p.armedAt) > min(stalledAfter, patrolEvery+w.config.Lease/2)
	p.due, p.armedAt, p.dead = false, time.Time{}, nil
	for _, id := range slices.Sorted(maps.Keys(w.workers.members)) {
		m := w.workers.members[id]
		if m.exchange != nil {
			continue
		}
		if stalled {
			m.leased = now // A lease counts only time in which the worker could have been heard.
		}
		status := presence.Probe(w.config.Path, id)
		switch m.lockless = status == presence.Unknown; {
		case status == presence.Dead:
			w.loseClaims(id, "the worker's process ended while the job was running")
			w.dismiss(m)
			p.dead = append(p.dead, id)
		case m.lockless && now.Sub(m.leased) > w.config.Lease:
			w.loseClaims(id, fmt.Sprintf("the worker was silent for its whole lease of %s", w.config.Lease))
			delete(w.workers.members, id) // It may come back.
		}
	}
}

func (p *patrol) afterCommit(w *writer) {
	for _, id := range p.dead {
		presence.Forget(w.config.Path, id)
	}
	if p.dead = nil; len(w.workers.members) > len(w.workers.asking) {
		p.arm()
	}
}

func (w *writer) loseClaims(workerID, why string) {
	for _, claim := range claimsOf(w.live, workerID) {
		w.decider.Lose(claim, why)
	}
}

func claimsOf(live *projection.Live, workerID string) []*projection.Claim {
	return projection.SortClaims(slices.Collect(maps.Values(live.ClaimsOf(workerID))))
}
