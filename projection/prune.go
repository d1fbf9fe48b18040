package projection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// pruning is what the state remembers of deleted jobs.
type pruning struct {
	Horizon   int64     `json:"horizon"`    // from this Seq on, no event is missing
	LastPrune int64     `json:"last_prune"` // the Seq of the latest pruned event
	Retention Retention `json:"retention"`  // its OlderThan is 0 if everything is kept
}

// Horizon is the Seq from which the log is complete, or 0 if nothing was ever pruned.
func (l *Live) Horizon() int64 { return l.pruning.Horizon }

// LastPrune is the Seq of the latest pruned event, or 0.
func (l *Live) LastPrune() int64 { return l.pruning.LastPrune }

// CheckGaps fails if a replay has skipped events that no pruned event accounts
// for. Only a replay that has reached the end of the log can tell.
func (l *Live) CheckGaps() error {
	if l.lastMissing != 0 && l.lastMissing >= l.pruning.Horizon {
		return fmt.Errorf("%w: event %d is missing", eventlog.ErrDamaged, l.lastMissing)
	}
	return nil
}

// Prunable reports whether nothing still depends on a finished job: its handler,
// an unfinished child, or a rate that a replay could only work out from its starts.
func (l *Live) Prunable(row *Row, now time.Time) bool {
	if q := l.queues[row.Queue()]; q != nil {
		if per := max(q.limit.Per, q.perKey.Per).Duration(); per > 0 && now.Sub(timeOf(row.ChangedAt)) < per {
			return false
		}
	}
	return l.claims.byJob[row.ID] == nil && l.dependents[row.ID] == nil
}

// Prune deletes those of the given jobs that have not changed since their rows were
// read, and that nothing needs. It returns their number. A checkpoint must share the commit.
// It passes over a job whose events are damaged, and also returns the first such damage.
func (d *Decider) Prune(rows []Row) (_ int64, damage error) {
	pruned := eventlog.Event{Kind: eventlog.Pruned, NextJob: d.lastJob + 1, Horizon: d.pruning.Horizon}
	nextRuns := map[string]time.Time{}
	counters := map[*eventlog.TaskTotals]bool{}
	var events []eventlog.Event
	var gone []*Row
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(b.ID, a.ID) }) // Children go before their parents.
	for i := range rows {
		row, err := d.Row(rows[i].ID, d.Archive)
		if err != nil || row.Last != rows[i].Last || !d.Prunable(&row, d.Now) || d.Pinned(row.ID, d.Archive, nil) {
			continue
		}
		events, err = d.Archive.Chain(row.Last, events)
		if err != nil {
			damage = cmp.Or(damage, fmt.Errorf("job %d was not pruned: %w", row.ID, err))
			continue
		}
		d.Broken = cmp.Or(d.Broken, d.forget(&row, events, d.Archive, d.Batch))
		if name := events[0].Schedule; d.schedules[name] != nil {
			nextRuns[name] = d.schedules[name].NextRun // Without its jobs' events, a replay would not know.
		}
		counters[d.totals.of(row.Task(), row.Queue(), row.First)] = true
		pruned.Horizon = max(pruned.Horizon, row.Last+1)
		gone = append(gone, &rows[i])
	}
	if len(gone) == 0 {
		return 0, damage
	}
	for _, row := range slices.Backward(gone) {
		pruned.Pruned.Add(row.ID)
		switch row.State {
		case Dead:
			pruned.Unsuccessful.Dead.Add(row.ID)
		case Cancelled:
			pruned.Unsuccessful.Cancelled.Add(row.ID)
		}
	}
	if len(nextRuns) > 0 {
		pruned.NextRuns = nextRuns
	}
	pruned.Totals = d.totals.copyOf(maps.Keys(counters))
	d.emit(nil, &pruned)
	DropBefore(pruned.Horizon, d.Archive, d.Batch)
	return int64(len(gone)), damage
}

// Forget takes a job out of the state, and its row and events out of the file.
// All its events must be in the archive.
func (l *Live) Forget(row *Row, archive Archive, batch *eventlog.Batch) error {
	events, err := archive.Chain(row.Last, nil)
	if err != nil {
		return err
	}
	return l.forget(row, events, archive, batch)
}

func (l *Live) forget(row *Row, events []eventlog.Event, archive Archive, batch *eventlog.Batch) error {
	whole, err := FoldRow(events)
	if err != nil {
		return err
	}
	for i := range events {
		batch.Erase(events[i].Seq)
		l.requests.keep(&events[i], l.now)
		if err := l.forgetIdempotent(&events[i], archive, batch); err != nil {
			return err
		}
	}
	if pinsParents(whole.State) {
		l.pins.set(&whole, false)
	}
	if job, found := l.jobs.Delete(row.ID); !found {
		batch.Delete(shelfTables[shelfFor(row.State)], eventlog.IntKey(row.ID))
	} else {
		l.unindex(job)
		if !job.State.Finished() { // A copy may have seen only its beginning.
			l.unbind(job)
		}
		l.markChanged(job) // The checkpoint takes it off its shelf.
		job.changed, job.State = false, Cancelled
	}
	l.removeClaim(l.claims.byJob[row.ID])
	l.offerKey(whole.tied().key)
	queue := l.queue(whole.Queue())
	queue.tally.count(&whole, -1)
	queue.pruned.count(&whole, 1)
	return nil
}

// DropBefore deletes the charts and snapshots that lie before a new horizon.
func DropBefore(horizon int64, archive Archive, batch *eventlog.Batch) {
	dropActivity(horizon, archive, batch)
	dropSnapshots(horizon, archive, batch)
}
