package engine

import (
	"sync/atomic"
	"time"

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
	recovering       bool
	unmatched        []*projection.Report // reports on claims that the worker no longer has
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

// answer closes a worker's open exchange once the commit is on disk.
func (w *writer) answer(m *member) {
	w.answered = append(w.answered, m.exchange)
	m.exchange, m.seen = nil, time.Now()
	m.leased = m.seen
}

// releaseAsking answers every open exchange with err.
func (w *writer) releaseAsking(err error) {
	for _, m := range w.workers.asking {
		if m != nil && m.exchange != nil { // A step that panicked can leave the list half edited.
			m.exchange.err = err
			w.answer(m)
		}
	}
	w.workers.asking = nil
}
