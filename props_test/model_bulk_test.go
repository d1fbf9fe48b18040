package props_test

import (
	"cmp"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A tally is a BulkResult without its wording.
type tally struct{ Jobs, Conflicts int64 }

func (m *model) retryAll(f queue.Filter, dryRun bool, spread time.Duration) (t tally, _ error) {
	f.State = cmp.Or(f.State, queue.Dead)
	if !slices.Contains([]queue.State{queue.Dead, queue.Cancelled, queue.Retrying, queue.Failed}, f.State) {
		return t, queue.ErrInvalid
	}
	ids := idsOf(m.list(f))
	if dryRun {
		return tally{Jobs: int64(len(ids))}, nil
	}
	inIDOrder := slices.Sorted(slices.Values(ids))
	for _, id := range ids {
		// Running it again does the rest, and does not retry once more what it has retried.
		if j, _ := m.find(id); f.State == queue.Failed && j.transition(0).Reason == queue.ReasonManual {
			continue
		}
		share := float64(slices.Index(inIDOrder, id)) / float64(len(ids))
		if m.retry(id, time.Duration(share*float64(spread))) == nil {
			t.Jobs++
		} else {
			t.Conflicts++
		}
	}
	return t, nil
}

func (m *model) cancelAll(f queue.Filter, dryRun bool) (tally, error) {
	if slices.Contains([]queue.State{queue.Succeeded, queue.Dead, queue.Cancelled}, f.State) {
		return tally{}, queue.ErrInvalid
	}
	f.Unfinished = true
	ids := idsOf(m.list(f))
	if dryRun {
		return tally{Jobs: int64(len(ids))}, nil
	}
	before := len(m.where((*job).finished))
	for _, id := range ids {
		_ = m.cancel(id) // A cascade may have got there first.
	}
	return tally{Jobs: int64(len(m.where((*job).finished)) - before)}, nil
}
