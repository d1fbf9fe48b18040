package rules

import (
	"errors"
	"iter"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// mustWait checks the parents of a new job: those that it names by id, and all of them.
func (r *Rules) mustWait(named, all []int64) (waits bool, _ error) {
	lastJob := r.State.Summary().LastJob
	if len(named) > 0 && slices.Max(named) > lastJob {
		return false, unknownParent(slices.Max(named))
	}
	for _, id := range all {
		if id > lastJob { // It is of the same batch.
			return true, nil
		}
		switch state, err := r.State.StateOf(id); {
		case errors.Is(err, errs.ErrNotFound):
			return false, unknownParent(id)
		case err != nil:
			return false, err
		case state == projection.Cancelled:
			return false, errs.Invalid("parent job %d is cancelled, so a job that waits for it would never run; retry it first", id)
		case state != projection.Succeeded:
			waits = true
		}
	}
	return waits, nil
}

func unknownParent(id int64) error {
	return errs.Refuse(errs.ErrUnknownParent, "parent job %d not found", id)
}

// waitsAgain reports whether a job that was cancelled while waiting must go back to that when retried.
func (r *Rules) waitsAgain(job *index.Row) (waits bool, _ error) {
	if !job.Blocked {
		return false, nil
	}
	for _, id := range job.Parents() {
		state, err := r.State.StateOf(id)
		if errors.Is(err, errs.ErrNotFound) {
			return false, errs.Refuse(errs.ErrConflict, "job %d cannot be retried: it waited for job %d, which has been pruned", job.ID, id)
		}
		if err != nil {
			return false, err
		}
		waits = waits || state != projection.Succeeded
	}
	return waits, nil
}

// ForChildren yields what a job's success or cancellation does to the jobs that wait for it,
// through all generations. The caller applies each event before it takes the next.
func (r *Rules) ForChildren(parent int64, kind eventlog.Kind) iter.Seq2[*eventlog.Event, error] {
	return func(yield func(*eventlog.Event, error) bool) {
		for parents := []int64{parent}; len(parents) > 0; parents = parents[1:] {
			for _, child := range r.State.Children(parents[0]) {
				if child.State != projection.Waiting {
					continue
				}
				e := eventlog.Event{Kind: eventlog.Unblocked, Job: child.ID}
				var waits bool
				var err error
				if kind == eventlog.Cancelled {
					e.Kind, e.Reason, e.Subject = kind, eventlog.ReasonParent, parents[0]
					parents = append(parents, child.ID)
				} else {
					waits, err = r.State.AwaitsParents(child)
				}
				if (err != nil || !waits) && !yield(&e, err) {
					return
				}
			}
		}
	}
}
