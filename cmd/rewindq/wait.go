package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A batchWait learns from the log how jobs end. A job can be pruned before anyone asks for it.
type batchWait struct {
	q       *queue.Queue
	pending map[int64]bool
	jobs    map[int64]queue.Job // as they were last seen
}

// awaitAll updates jobs once all have finished. None was enqueued or finished unseen before the event numbered from.
func awaitAll(ctx context.Context, q *queue.Queue, jobs []queue.Job, from int64, progress *display.Progress) error {
	w := batchWait{q, map[int64]bool{}, map[int64]queue.Job{}}
	for _, job := range jobs {
		w.jobs[job.ID] = job
		if !job.State.Finished() {
			w.pending[job.ID] = true
		}
	}
	endings := queue.OfKind(queue.EventSucceeded, queue.EventDead, queue.EventCancelled, queue.EventPruned)
	next, stop := iter.Pull2(q.Events(ctx, from, queue.Follow(), queue.Kept(), endings))
	defer stop()
	for len(w.pending) > 0 {
		if len(jobs) > 1 {
			progress.Set(int64(len(w.jobs)-len(w.pending)), int64(len(w.jobs)))
		}
		event, err, _ := next()
		if err == nil {
			err = w.take(ctx, &event)
		}
		if errors.Is(err, context.Canceled) {
			return fmt.Errorf("stopped waiting; job %d is still in the queue", slices.Min(slices.Collect(maps.Keys(w.pending))))
		}
		if err != nil {
			return err
		}
	}
	for i := range jobs {
		jobs[i] = w.jobs[jobs[i].ID]
	}
	return nil
}

func (w *batchWait) take(ctx context.Context, e *queue.Event) error {
	if e.Folded != 0 { // It repeats the ids of earlier prunes, without their states.
		for id := range w.pending {
			if e.Pruned.Has(id) {
				return fmt.Errorf("job %d has finished, but how is not known: %w", id, queue.ErrPruned)
			}
		}
		return nil
	}
	for id := range e.Pruned.All() {
		switch {
		case e.Unsuccessful.Dead.Has(id):
			w.end(id, queue.Dead, nil)
		case e.Unsuccessful.Cancelled.Has(id):
			w.end(id, queue.Cancelled, nil)
		default:
			w.end(id, queue.Succeeded, nil)
		}
	}
	if !w.pending[e.Job] {
		return nil
	}
	job, err := w.q.Get(ctx, e.Job)
	if errors.Is(err, queue.ErrNotFound) {
		w.end(e.Job, queue.State(e.Kind), e.Result) // Each of these kinds is named for its state.
		return nil
	}
	if err == nil && job.State.Finished() { // Otherwise it has been retried since.
		w.jobs[job.ID] = job
		delete(w.pending, job.ID)
	}
	return err
}

// end records what is known of a job that has been pruned.
func (w *batchWait) end(id int64, state queue.State, result json.RawMessage) {
	if !w.pending[id] {
		return
	}
	job := w.jobs[id]
	job.State, job.Result, job.Duplicate = state, result, false
	w.jobs[id] = job
	delete(w.pending, id)
}

// waitFor prints jobs once they have finished, and fails unless all succeeded.
func (a *app) waitFor(ctx context.Context, q *queue.Queue, jobs []queue.Job, from int64) error {
	a.out.Flush()
	_, err := withProgress("Waiting", func(progress *display.Progress) (struct{}, error) {
		return struct{}{}, awaitAll(ctx, q, jobs, from, progress)
	})
	if err != nil {
		return err
	}
	failed := slices.DeleteFunc(slices.Clone(jobs), func(job queue.Job) bool { return job.State == queue.Succeeded })
	if err := printAll(a, jobs, func() { a.printSuccesses(jobs, len(jobs)-len(failed)) }); err != nil || len(failed) == 0 {
		return err
	}
	first := failed[0]
	why := fmt.Sprintf("job %d is %s", first.ID, first.State)
	if first.State == queue.Dead && first.LastError != "" {
		why += ": " + words.FirstLine(first.LastError)
	}
	if len(jobs) > 1 {
		why = fmt.Sprintf("%d of %d jobs did not succeed; %s", len(failed), len(jobs), why)
	}
	return fmt.Errorf("%s\nSee what happened with: %s", why, a.suggest("replay", decimal(first.ID)))
}

func (a *app) printSuccesses(jobs []queue.Job, succeeded int) {
	switch job := jobs[0]; {
	case len(jobs) > 1:
		a.out.Linef("%s succeeded", words.Count(succeeded, "job"))
	case succeeded == 1 && job.Result != nil:
		a.out.Linef("Job %d succeeded: %s", job.ID, job.Result)
	case succeeded == 1:
		a.out.Linef("Job %d succeeded", job.ID)
	}
}
