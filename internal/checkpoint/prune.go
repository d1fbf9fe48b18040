package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// Prunable reports whether nothing in memory still depends on a finished job: its handler,
// an unfinished child, or a rate that a replay could only work out from its starts.
func (l *Live) Prunable(row *index.Row, now time.Time) bool {
	q := l.Settings.Queues[row.Queue()]
	if per := max(q.Limit.Per, q.PerKey.Per).Duration(); per > 0 && now.Sub(index.TimeOf(row.ChangedAt)) < per {
		return false
	}
	return l.ClaimOn(row.ID) == nil && len(l.Children(row.ID)) == 0
}

// Prune deletes those of the given jobs that have not changed since their rows were read, and
// that nothing needs. It returns the event that must record that, in a commit with a checkpoint.
// It passes over a job whose events are damaged, and also returns the first such damage.
func (l *Live) Prune(rows []index.Row, now time.Time, r archive.Reader, batch *store.Batch) (pruned eventlog.Event, damage, err error) {
	pruned = eventlog.Event{Kind: eventlog.Pruned, NextJob: l.LastJob + 1, Horizon: l.Horizon}
	nextRuns := map[string]time.Time{}
	var events []eventlog.Event
	var gone []*index.Row
	slices.SortFunc(rows, func(a, b index.Row) int { return cmp.Compare(b.ID, a.ID) }) // Children go before their parents.
	for i := range rows {
		row, err := l.Row(rows[i].ID, r)
		if err != nil || row.Last != rows[i].Last || !l.Prunable(&row, now) || l.Pinned(row.ID, r, nil) {
			continue
		}
		events, err = r.Chain(row.Last, events)
		if err != nil {
			damage = cmp.Or(damage, fmt.Errorf("job %d was not pruned: %w", row.ID, err))
			continue
		}
		if err := l.Forget(events, r, batch); err != nil {
			return pruned, damage, err
		}
		if schedule := l.Settings.Schedules[events[0].Schedule]; schedule != nil {
			nextRuns[events[0].Schedule] = schedule.NextRun // Without its jobs' events, a replay would not know.
		}
		pruned.Horizon = max(pruned.Horizon, row.Last+1)
		gone = append(gone, &rows[i])
	}
	for _, row := range slices.Backward(gone) {
		pruned.Pruned.Add(row.ID)
		switch row.State {
		case projection.Dead:
			pruned.Unsuccessful.Dead.Add(row.ID)
		case projection.Cancelled:
			pruned.Unsuccessful.Cancelled.Add(row.ID)
		}
	}
	if len(nextRuns) > 0 {
		pruned.NextRuns = nextRuns
	}
	pruned.Totals = l.TotalsOf(gone)
	if len(gone) > 0 {
		DropBefore(pruned.Horizon, r, batch)
	}
	return pruned, damage, nil
}

// Forget takes a job out of the state, and its row and events out of the file, given all its events.
func (l *Live) Forget(events []eventlog.Event, r archive.Reader, batch *store.Batch) error {
	whole, err := index.Fold(events)
	if err != nil {
		return err
	}
	for i := range events {
		batch.Erase(events[i].Seq)
		l.requests.keep(&events[i], l.Now)
		if err := l.forgetIdempotent(&events[i], r, batch); err != nil {
			return err
		}
	}
	if pinsParents(whole.State) {
		l.pins.set(&whole, false)
	}
	job := l.Remove(&whole)
	if job == nil {
		batch.Delete(rowTables[tableFor(whole.State)], codec.IntKey(whole.ID))
		return nil
	}
	l.markChanged(job) // The checkpoint deletes the row of a job that is listed and not marked.
	job.Changed = false
	return nil
}

// DropBefore deletes the charts and snapshots that lie before a new horizon.
func DropBefore(horizon int64, r archive.Reader, batch *store.Batch) {
	dropActivity(horizon, r, batch)
	dropSnapshots(horizon, r, batch)
}
