package checkpoint

import (
	"slices"
	"sort"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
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

// An Old job is one that is to be pruned, with the events that its row's Indexed lists.
type Old struct {
	index.Row
	Events []eventlog.Event
}

// ReadOld reads what pruning needs of a job's events, and keeps none of their payloads.
func ReadOld(row *index.Row, r archive.Reader) (Old, error) {
	events, err := r.Collect(row.Indexed()...)
	for i := range events {
		events[i].Payload = nil
	}
	return Old{*row, events}, err
}

// Prune deletes those of the given jobs that have not changed since their rows were read, and
// that nothing needs. It returns the event that must record that, in a commit with a checkpoint.
func (l *Live) Prune(jobs []Old, now time.Time, r archive.Reader, batch *store.Batch) (eventlog.Event, error) {
	pruned := eventlog.Event{Kind: eventlog.Pruned, NextJob: l.LastJob + 1, Horizon: l.Horizon}
	var gone []*index.Row
	sort.Slice(jobs, func(i, j int) bool { return jobs[i].ID > jobs[j].ID }) // Children go before their parents.
	for i := range jobs {
		job := &jobs[i]
		row, err := l.Row(job.ID, r)
		if err != nil || row.Last != job.Last || !l.Prunable(&row, now) || l.Pinned(row.ID, r, nil) {
			continue
		}
		if err := l.forget(job, r, batch); err != nil {
			return pruned, err
		}
		if len(job.Events) > 0 {
			l.noteNextRun(&pruned, job.Events[0].Schedule)
		}
		pruned.Horizon = max(pruned.Horizon, row.Last+1)
		gone = append(gone, &job.Row)
	}
	slices.Reverse(gone)
	for _, row := range gone {
		pruned.Pruned.Add(row.ID)
		switch row.State {
		case projection.Dead:
			pruned.Unsuccessful.Dead.Add(row.ID)
		case projection.Cancelled:
			pruned.Unsuccessful.Cancelled.Add(row.ID)
		}
	}
	pruned.Totals = l.Totals()
	eraseJobs(gone, pruned.Horizon, r, batch)
	return pruned, nil
}

// Fold completes an event that folds the queue's own old ones, and deletes those. It must be recorded in a commit with a checkpoint.
func (l *Live) Fold(fold *eventlog.Event, r archive.Reader, batch *store.Batch) {
	fold.NextJob, fold.Horizon, fold.Totals = l.LastJob+1, max(l.Horizon, fold.Folded), l.Totals()
	for name := range l.Settings.Schedules {
		l.noteNextRun(fold, name)
	}
	eraseOwn(fold, r, batch)
}

// noteNextRun tells a replay where a schedule stands, which it cannot know without the events that are deleted.
func (l *Live) noteNextRun(pruned *eventlog.Event, name string) {
	if schedule := l.Settings.Schedules[name]; schedule != nil {
		if pruned.NextRuns == nil {
			pruned.NextRuns = map[string]time.Time{}
		}
		pruned.NextRuns[name] = schedule.NextRun
	}
}

// Forget does to a copy of the queue what a pruned event says, given those of its jobs that the copy has, in id order.
// Batch must be committed with a checkpoint.
func (l *Live) Forget(pruned *eventlog.Event, rows []index.Row, r archive.Reader, batch *store.Batch) error {
	gone := make([]*index.Row, len(rows))
	for i := range rows {
		gone[i] = &rows[i]
		job, err := ReadOld(gone[i], r)
		if err == nil {
			err = l.forget(&job, r, batch)
		}
		if err != nil {
			return err
		}
	}
	eraseJobs(gone, pruned.Horizon, r, batch)
	eraseOwn(pruned, r, batch)
	return nil
}

// forget takes a job out of the state and the tables.
func (l *Live) forget(job *Old, r archive.Reader, batch *store.Batch) error {
	for i := range job.Events {
		l.requests.keep(&job.Events[i], l.Now)
		if err := l.forgetIdempotent(&job.Events[i], r, batch); err != nil {
			return err
		}
	}
	if pinsParents(job.State) {
		l.pins.set(&job.Row, false)
	}
	l.forgetMarks(&job.Row, r, batch)
	l.names.remove(&job.Row)
	l.markPruned(&job.Row)
	if inMemory := l.Remove(&job.Row); inMemory != nil {
		inMemory.Changed = false // It is no loose row.
	}
	return nil
}

// eraseJobs takes rows in id order, and the horizon that their going leaves.
func eraseJobs(rows []*index.Row, horizon int64, r archive.Reader, batch *store.Batch) {
	if len(rows) == 0 {
		return
	}
	erasure := store.Erasure{First: rows[0].First}
	for _, row := range rows {
		erasure.Jobs.Add(row.ID, row.ID)
		erasure.Last = max(erasure.Last, row.Last)
	}
	erase(erasure, horizon, r, batch)
}

func eraseOwn(pruned *eventlog.Event, r archive.Reader, batch *store.Batch) {
	if pruned.Folded == 0 {
		return
	}
	erasure := store.Erasure{First: 1, Last: pruned.Folded - 1}
	for _, seqs := range pruned.FoldedAway() {
		erasure.Own.Add(seqs.First, seqs.Last)
	}
	erase(erasure, pruned.Horizon, r, batch)
}

// erase also deletes the charts and snapshots that lie before the new horizon.
func erase(erasure store.Erasure, horizon int64, r archive.Reader, batch *store.Batch) {
	batch.Erase(erasure)
	dropActivity(horizon, r, batch)
	dropSnapshots(horizon, r, batch)
}
