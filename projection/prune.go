package projection

import (
	"cmp"
	"fmt"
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

// Prune deletes those of the given jobs, in id order, that have not changed since
// their rows were read. It returns their number. A checkpoint must share the commit.
// It passes over a job whose events are damaged, and also returns the first such damage.
func (d *Decider) Prune(rows []Row) (_ int64, damage error) {
	pruned := eventlog.Event{Kind: eventlog.Pruned, NextJob: d.lastJob + 1, Horizon: d.pruning.Horizon}
	nextRuns := map[string]time.Time{}
	var events []eventlog.Event
	for i := range rows {
		now, err := d.Row(rows[i].ID, d.Archive)
		if err != nil || now.Last != rows[i].Last || !d.Prunable(&now, d.Now) {
			continue
		}
		if events, err = d.Archive.Chain(now.Last, events); err != nil {
			damage = cmp.Or(damage, fmt.Errorf("job %d was not pruned: %w", now.ID, err))
			continue
		}
		name, err := d.forget(&now, events, d.Archive, d.Batch)
		if d.Broken = cmp.Or(d.Broken, err); d.schedules[name] != nil {
			nextRuns[name] = d.schedules[name].NextRun // Without its jobs' events, a replay would not know.
		}
		pruned.Pruned.Add(now.ID)
		pruned.Horizon = max(pruned.Horizon, now.Last+1)
	}
	if len(nextRuns) > 0 {
		pruned.NextRuns = nextRuns
	}
	if len(pruned.Pruned) > 0 {
		d.emit(nil, &pruned)
		DropBefore(pruned.Horizon, d.Archive, d.Batch)
	}
	return pruned.Pruned.Len(), damage
}

// Forget takes a job out of the state, and its row and events out of the file.
// All its events must be in the archive. It returns the job's schedule, if any.
func (l *Live) Forget(row *Row, archive Archive, batch *eventlog.Batch) (schedule string, _ error) {
	events, err := archive.Chain(row.Last, nil)
	if err != nil {
		return "", err
	}
	return l.forget(row, events, archive, batch)
}

func (l *Live) forget(row *Row, events []eventlog.Event, archive Archive, batch *eventlog.Batch) (schedule string, _ error) {
	whole, err := FoldRow(events)
	if err != nil {
		return "", err
	}
	for i := range events {
		batch.Erase(events[i].Seq)
	}
	if job, found := l.jobs.Delete(row.ID); !found {
		batch.Delete(shelfTables[shelfFor(row.State)], eventlog.IntKey(row.ID))
	} else {
		if l.unindex(job); !job.State.Finished() { // A copy may have seen only its beginning.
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
	return events[0].Schedule, l.forgetIdempotent(&events[0], archive, batch)
}

// DropBefore deletes the charts and snapshots that lie before a new horizon.
func DropBefore(horizon int64, archive Archive, batch *eventlog.Batch) {
	dropActivity(horizon, archive, batch)
	dropSnapshots(horizon, archive, batch)
}
