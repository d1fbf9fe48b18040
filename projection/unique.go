package projection

import (
	"errors"

	"github.com/rewindq/rewindq/eventlog"
)

// A taskKey is a unique key, which counts only within its task.
type taskKey struct{ task, key string }

// duplicates finds the jobs that the entries of one batch repeat.
type duplicates struct {
	*Decider
	newUnique, newIdempotent map[taskKey]int64 // of the batch's earlier entries
	// notes give the idempotency keys of entries that met a unique key to its holder.
	notes []eventlog.Event
}

// original returns the job that n repeats. If there is none, it returns 0 and
// notes that n's keys go to the job with the given id.
func (d *duplicates) original(n *NewJob, id int64) (original int64, err error) {
	unique, idempotent := taskKey{n.Task, n.Unique}, taskKey{n.Task, n.Idempotent}
	if n.Idempotent != "" {
		original = d.newIdempotent[idempotent]
		if original == 0 {
			original, err = d.idempotentJob(n.Task, n.Idempotent, d.Archive)
		}
	}
	if original == 0 && n.Unique != "" {
		original = max(d.unique[unique], d.newUnique[unique])
		if original != 0 && n.Idempotent != "" {
			d.notes = append(d.notes, eventlog.Event{
				Kind: eventlog.Noted, Note: eventlog.NoteDuplicate, Job: original, Task: n.Task, Idempotent: n.Idempotent,
			})
			if d.newIdempotent != nil {
				d.newIdempotent[idempotent] = original
			}
		}
	}
	if original == 0 && d.newUnique != nil && n.Unique+n.Idempotent != "" {
		d.newUnique[unique], d.newIdempotent[idempotent] = id, id
	}
	return original, err
}

// ErrConflict means that another job stands in the way of a retry.
var ErrConflict = errors.New("another job is in the way")

func (d *Decider) checkUniqueFree(job *entry) error {
	key := job.tied().unique
	if holder := d.unique[taskKey{job.Task(), key}]; holder != 0 && holder != job.ID {
		return Refuse(ErrConflict, "job %d cannot be retried while job %d holds its unique key %q", job.ID, holder, key)
	}
	return nil
}
