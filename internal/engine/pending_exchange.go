package engine

import (
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/rules"
)

// pendingExchange is the state of an exchange that the writer has not answered yet.
type pendingExchange struct {
	request   *backend.Exchange
	answerNow atomic.Bool // its caller has gone, or its wait is over

	free             int
	claims           []index.Claim
	cancelled, ended []int64
	throttled        bool
	recovering       bool
	unmatched        []*rules.Report // reports on claims that the worker no longer has
}

func (a *pendingExchange) addClaim(claim *index.Claim) {
	if a.claims == nil {
		a.claims = make([]index.Claim, 0, min(max(len(a.request.Reports), 1), a.free))
	}
	a.claims = append(a.claims, *claim)
	a.free--
}

// findStops lists the held claims whose handlers should stop.
func (a *pendingExchange) findStops(given map[int64]*index.Claim) {
	a.cancelled, a.ended = nil, nil
	for _, seq := range a.request.Holding {
		if claim := given[seq]; claim == nil {
			a.ended = append(a.ended, seq)
		} else if claim.Cancelled {
			a.cancelled = append(a.cancelled, seq)
		}
	}
}

// canWait reports whether the exchange has no reply yet, and will wait for one.
func (a *pendingExchange) canWait() bool {
	x := a.request
	return x.Wait > 0 && !x.Leaving && !a.answerNow.Load() &&
		len(x.Notes)+len(x.Reports)+len(a.claims)+len(a.cancelled)+len(a.ended) == 0
}

// answer closes a worker's open exchange once the commit is on disk.
func (w *writer) answer(m *workerState) {
	w.answered = append(w.answered, m.exchange)
	m.exchange, m.seen = nil, time.Now()
	m.leased = m.seen
}

// failExchanges answers every open exchange with err.
func (w *writer) failExchanges(err error) {
	for _, m := range w.workers.waiting {
		if m != nil && m.exchange != nil { // A step that panicked can leave the list half edited.
			m.exchange.err = err
			w.answer(m)
		}
	}
	w.workers.waiting = nil
}
