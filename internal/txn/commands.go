package txn

import (
	"cmp"
	"errors"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
)

// The commands here take more than one call of a rule.

// SkipIDsOfBackup comes before a restored backup's first new job, as a command of its own.
func (t *Txn) SkipIDsOfBackup() {
	request := t.request
	t.Begin("")
	t.Command(t.Rules.SkipIDsOfBackup(t.BackupEnd), nil)
	t.Begin(request)
}

// Enqueue adds a batch that has passed [rules.CheckBatch]: all of it, or nothing.
func (t *Txn) Enqueue(jobs []rules.NewJob) (rules.Receipt, error) {
	plan, err := t.Rules.Enqueue(jobs)
	if err == nil && len(jobs) > 0 && t.Rules.SkipIDsOfBackup(t.BackupEnd) != nil {
		t.SkipIDsOfBackup()
		plan, err = t.Rules.Enqueue(jobs)
	}
	for e := range plan.Events(t.request != "") {
		t.record(e)
	}
	return plan.Receipt, err
}

// Tick fires the schedules whose time has come.
func (t *Txn) Tick() {
	for _, name := range t.Live.Settings.DueSchedules(t.Rules.Now) {
		t.SkipIDsOfBackup()
		t.Command(t.Rules.Tick(name), nil)
	}
}

// Bulk retries or cancels those of the targets that are still in a state. It passes over each that cannot be changed.
func (t *Txn) Bulk(cancel bool, state projection.State, targets []rules.Target) (result projection.BulkResult) {
	first := t.Live.Seq
	for _, target := range targets {
		err := t.Try(t.Rules.Bulk(cancel, state, target))
		if errors.Is(err, errs.ErrConflict) {
			result.Add(projection.BulkResult{Conflicts: 1, Reasons: []string{err.Error()}})
		} else if _, refused := errors.AsType[*errs.Refusal](err); !refused {
			t.Broken = cmp.Or(t.Broken, err)
		}
	}
	result.Jobs = t.Live.Seq - first
	return result
}

// Announce records that a worker handles a task. If it is the first, it revives the jobs that failed for want of one.
func (t *Txn) Announce(task, worker string) {
	events := t.Rules.Announce(task, worker)
	t.Record(events)
	if len(events) == 0 || t.Live.Unhandled[task] == 0 {
		return // The search below reads every unfinished and dead job.
	}
	walk := checkpoint.Walk{Wanted: func(s projection.State) bool { return s.Matches(projection.Failed) }}
	for !walk.Done && t.Broken == nil {
		var rows []index.Row
		rows, t.Broken = walk.Step(t.Live, t.Reader, 4096)
		for i := range rows {
			if rows[i].Task() == task {
				err := t.Try(t.Rules.Revive(rows[i].ID))
				t.Broken = cmp.Or(t.Broken, err)
			}
		}
	}
}

// Prune is [checkpoint.Live.Prune], and returns the number of jobs that it deletes.
func (t *Txn) Prune(jobs []checkpoint.Old) int64 {
	pruned, err := t.Live.Prune(jobs, t.Rules.Now, t.Reader, t.Batch)
	t.Broken = cmp.Or(t.Broken, err)
	if len(pruned.Pruned) > 0 {
		t.record(&pruned)
	}
	return pruned.Pruned.Len()
}

// Fold is [checkpoint.Live.Fold].
func (t *Txn) Fold(fold *eventlog.Event) {
	t.Live.Fold(fold, t.Reader, t.Batch)
	t.record(fold)
}
