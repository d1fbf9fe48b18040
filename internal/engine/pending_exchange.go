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

// deliver adds a claim to the reply to a worker's open exchange.
func (m *workerState) deliver(claim *index.Claim) {
	a := m.exchange
	if a.claims == nil {
		a.claims = make([]index.Claim, 0, min(max(len(a.request.Reports), 1), a.free))
	}
	a.claims = append(a.claims, *claim)
	a.free--
	m.holdings.awaitListing(claim)
}

// findStops puts the claims whose handlers should stop in the reply to a worker's open exchange.
func (w *writer) findStops(m *workerState) {
	a, given := m.exchange, w.live.ClaimsOf(m.ID)
	a.cancelled, a.ended = nil, nil
	for _, seq := range m.holdings.toStop {
		if given[seq] == nil {
			a.ended = append(a.ended, seq)
		} else {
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
