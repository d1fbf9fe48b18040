package projection

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// A taskKey is a unique key, which counts only within its task.
type taskKey struct{ task, key string }

// Idempotency keys last as long as their jobs, so they live in a table, and in
// memory only until the next checkpoint.
const idempotentTable eventlog.Table = "idempotent"

// idempotentKey cannot be ambiguous, because no name holds a control character.
func idempotentKey(task, key string) string { return task + "\x00" + key }

func (l *Live) checkpointIdempotent(batch *eventlog.Batch) {
	for _, key := range slices.Sorted(maps.Keys(l.idempotent)) {
		batch.Put(idempotentTable, eventlog.Key(key), new(number(l.idempotent[key])))
	}
}

// idempotentJob returns the kept job that was enqueued under a key, or 0.
func (l *Live) idempotentJob(task, key string, archive Archive) (int64, error) {
	name := idempotentKey(task, key)
	if id, found := l.idempotent[name]; found {
		return id, nil
	}
	var id number
	_, err := archive.Get(idempotentTable, eventlog.Key(name), &id)
	return int64(id), err
}

func (l *Live) forgetIdempotent(enqueued *eventlog.Event, archive Archive, batch *eventlog.Batch) error {
	if enqueued.Idempotent == "" {
		return nil
	}
	// In a copy that learns of a pruning late, a later job may have the key by now.
	holder, err := l.idempotentJob(enqueued.Task, enqueued.Idempotent, archive)
	if holder == enqueued.Job {
		name := idempotentKey(enqueued.Task, enqueued.Idempotent)
		delete(l.idempotent, name)
		batch.Delete(idempotentTable, eventlog.Key(name))
	}
	return err
}

// CheckIdempotent fails unless a checkpointed event's idempotency key leads to its job.
func CheckIdempotent(e *eventlog.Event, archive Archive) error {
	if e.Idempotent == "" {
		return nil
	}
	id, err := new(Live).idempotentJob(e.Task, e.Idempotent, archive)
	if err == nil && id != e.Job {
		return fmt.Errorf("%w: the checkpoint lacks the idempotency key of job %d", eventlog.ErrDamaged, e.Job)
	}
	return err
}

// duplicates finds the jobs that the entries of one batch repeat.
type duplicates struct {
	*Decider
	newUnique, newIdempotent map[taskKey]int64 // of the batch's earlier entries
}

// original returns the job that n repeats. If there is none, it returns 0 and
// notes that n's keys go to the job with the given id.
func (d *duplicates) original(n *NewJob, id int64) (original int64, err error) {
	unique, idempotent := taskKey{n.Task, n.Unique}, taskKey{n.Task, n.Idempotent}
	if n.Idempotent != "" {
		if original = d.newIdempotent[idempotent]; original == 0 {
			original, err = d.idempotentJob(n.Task, n.Idempotent, d.Archive)
		}
	}
	if original == 0 && n.Unique != "" {
		original = max(d.unique[unique], d.newUnique[unique])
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
