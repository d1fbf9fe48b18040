package projection

import (
	"errors"

	"github.com/rewindq/rewindq/eventlog"
)

// MaxParents bounds the jobs that one job waits for.
const MaxParents = 100_000

// dependents are the unfinished jobs that name one job as a parent. While there
// are any, the parent is not pruned, so they can read its result.
type dependents struct {
	jobs       []*entry // may also hold jobs that have finished since, and repeats
	unfinished int
}

func (l *Live) addDependent(job *entry) {
	for _, parent := range job.ties.parents {
		d := l.dependents[parent]
		if d == nil {
			d = &dependents{}
			l.dependents[parent] = d
		}
		d.jobs, d.unfinished = append(d.jobs, job), d.unfinished+1
	}
}

func (l *Live) removeDependent(job *entry) {
	for _, parent := range job.ties.parents {
		d := l.dependents[parent]
		d.unfinished--
		if d.unfinished == 0 {
			delete(l.dependents, parent)
		}
	}
}

func (l *Live) dependentsOf(id int64) []*entry {
	if d := l.dependents[id]; d != nil {
		return d.jobs
	}
	return nil
}

// stillWaits reports whether some parent has not succeeded. Success is final, so
// it resumes where it last stopped, and a fan-in costs time in proportion to its size.
func (d *Decider) stillWaits(job *entry) (bool, error) {
	for parents := job.ties.parents; int(job.parentsDone) < len(parents); job.parentsDone++ {
		if parent, err := d.Row(parents[job.parentsDone], d.Archive); err != nil || parent.State != Succeeded {
			return true, err
		}
	}
	return false, nil
}

// unblockDependents follows a job's success.
func (d *Decider) unblockDependents(parent int64) {
	for _, job := range d.dependentsOf(parent) {
		if job.State != Waiting {
			continue
		}
		if waits, err := d.stillWaits(job); err != nil {
			d.Broken = err
		} else if !waits {
			d.emit(job, &eventlog.Event{Kind: eventlog.Unblocked})
		}
	}
}

// cancelDependents follows a job's cancellation, through all generations.
func (d *Decider) cancelDependents(parent int64) {
	for line := []int64{parent}; len(line) > 0 && d.Broken == nil; line = line[1:] {
		for _, job := range d.dependentsOf(line[0]) {
			if job.State == Waiting {
				d.emit(job, &eventlog.Event{Kind: eventlog.Cancelled, Reason: eventlog.ReasonParent, Subject: line[0]})
				line = append(line, job.ID)
			}
		}
	}
}

// mustWait checks the parents of a new job. Those above lastJob are of its own batch.
func (d *Decider) mustWait(parents []int64) (waits bool, _ error) {
	for _, id := range parents {
		if id > d.lastJob {
			return true, nil
		}
		switch parent, err := d.Row(id, d.Archive); {
		case errors.Is(err, ErrNotFound):
			return false, unknownParent(id)
		case err != nil:
			return false, err
		case parent.State == Cancelled:
			return false, Invalid("parent job %d is cancelled, so a job that waits for it would never run; retry it first", id)
		case parent.State != Succeeded:
			waits = true
		}
	}
	return waits, nil
}

// unknownParent is both a bad request and a job that was not found.
func unknownParent(id int64) error { return Refuse(ErrUnknownParent, "parent job %d not found", id) }

// ErrUnknownParent matches both [ErrInvalid] and [ErrNotFound].
var ErrUnknownParent = Refuse(errors.Join(ErrInvalid, ErrNotFound), "no such parent job")

// waitsAgain reports whether a job that was cancelled while waiting must go back to that when retried.
func (d *Decider) waitsAgain(job *entry) (bool, error) {
	waits := false
	for i := 0; job.blocked && i < len(job.ties.parents); i++ {
		parent, err := d.Row(job.ties.parents[i], d.Archive)
		if errors.Is(err, ErrNotFound) {
			return false, Refuse(ErrConflict, "job %d cannot be retried: it waited for job %d, which has been pruned", job.ID, job.ties.parents[i])
		}
		if err != nil {
			return false, err
		}
		waits = waits || parent.State != Succeeded
	}
	return waits, nil
}
