package engine

import (
	"maps"
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/index"
)

// holdings records where a worker's idea of its claims may differ from the log's. Every other
// claim is known to be held, so a brief exchange costs only what has changed.
type holdings struct {
	unlisted []int64 // given to the worker, which has yet to list them; in rising order
	toStop   []int64 // held, and cancelled or ended; the worker has yet to list them as stopping
	stopping []int64 // as its latest exchange listed them; in rising order
}

// update takes in an exchange whose reports have been applied to given, the worker's claims in the
// log. It returns the claims that the worker never received, oldest first.
func (h *holdings) update(x *backend.Exchange, given map[int64]*index.Claim) (undelivered []*index.Claim) {
	if !x.IsBrief() {
		h.unlisted, h.toStop = slices.AppendSeq(h.unlisted[:0], maps.Keys(given)), nil
	}
	listed := slices.Concat(x.Holding, x.Stopping)
	slices.Sort(listed)
	for _, seq := range h.unlisted {
		if claim := given[seq]; claim != nil && !inSorted(listed, seq) {
			undelivered = append(undelivered, claim)
		}
	}
	h.unlisted = h.unlisted[:0]
	h.stopping = append(h.stopping[:0], x.Stopping...)
	slices.Sort(h.stopping)

	h.forgetStops(x)
	for _, seq := range x.Holding {
		if claim := given[seq]; claim == nil || claim.Cancelled {
			h.toStop = append(h.toStop, seq)
		}
	}
	return index.SortClaims(undelivered)
}

// forgetStops drops from toStop the claims that an exchange lists or reports on.
func (h *holdings) forgetStops(x *backend.Exchange) {
	if len(h.toStop) == 0 {
		return
	}
	named := slices.Concat(x.Holding, x.Stopping)
	for i := range x.Reports {
		named = append(named, x.Reports[i].Claim)
	}
	slices.Sort(named)
	h.toStop = slices.DeleteFunc(h.toStop, func(seq int64) bool { return inSorted(named, seq) })
}

// awaitListing has the next exchange tell whether the worker holds a claim. Claims must come oldest first.
func (h *holdings) awaitListing(claim *index.Claim) { h.unlisted = append(h.unlisted, claim.Seq) }

// cancel notes that a claim's job was cancelled. An unlisted claim is looked at once it is listed.
func (h *holdings) cancel(claim *index.Claim) {
	if !inSorted(h.unlisted, claim.Seq) && !inSorted(h.stopping, claim.Seq) {
		h.toStop = append(h.toStop, claim.Seq)
	}
}

func inSorted(claims []int64, seq int64) bool {
	_, found := slices.BinarySearch(claims, seq)
	return found
}
