package projection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// Idempotency keys last as long as their jobs, so they live in a table. They come
// in no order, and each may cost a page of it, so they are filed many at a time:
// until then they are in memory, and after a crash they are read from the log.
// A round of filing goes through the table once, a part at each checkpoint, so no commit is long.
const (
	idempotentTable  eventlog.Table = "idempotent"
	fileKeysEvery                   = 64 << 10 // events
	roundCheckpoints                = 8
)

type idempotency struct {
	unfiled map[string]int64
	from    int64 // the keys of events before this Seq are filed; 0 if all are
	urgent  bool  // the next checkpoint files them, however few

	round    []string // the keys that this round has yet to file, in order
	roundEnd int64    // the Seq at which it began
	share    int      // of each checkpoint
}

// idempotentKey cannot be ambiguous, because no name holds a control character.
func idempotentKey(task, key string) string { return task + "\x00" + key }

func (i *idempotency) add(e *eventlog.Event) {
	if e.Idempotent != "" {
		i.unfiled[idempotentKey(e.Task, e.Idempotent)], i.from = e.Job, cmp.Or(i.from, e.Seq)
	}
}

func (i *idempotency) checkpoint(seq int64, batch *eventlog.Batch) {
	if i.urgent || len(i.round) == 0 && i.from != 0 && seq-i.from >= fileKeysEvery {
		i.round, i.roundEnd = slices.Sorted(maps.Keys(i.unfiled)), seq
		i.share = len(i.round)/roundCheckpoints + 1
		if i.urgent {
			i.share = len(i.round)
		}
	} else if len(i.round) == 0 {
		return
	}
	batch.Scatter(idempotentTable)
	n := min(i.share, len(i.round))
	for _, key := range i.round[:n] {
		if job, found := i.unfiled[key]; found { // It may have been pruned since.
			batch.Put(idempotentTable, eventlog.Key(key), new(number(job)))
			delete(i.unfiled, key)
		}
	}
	i.round = i.round[n:]
	if len(i.unfiled) == 0 {
		i.reset()
	} else if len(i.round) == 0 {
		i.from = i.roundEnd + 1
	}
}

func (i *idempotency) reset() { *i = idempotency{unfiled: map[string]int64{}} }

func (i *idempotency) restore(upTo int64, archive Archive) error {
	if i.from == 0 {
		return nil
	}
	for e, err := range archive.Events(i.from) {
		if err != nil || e.Seq > upTo {
			return err
		}
		i.add(e)
	}
	return nil
}

// PrepareToClose makes the next checkpoint one that leaves the next open nothing
// to read from the log. It reports whether that checkpoint is needed.
func (l *Live) PrepareToClose() bool {
	l.idempotent.urgent = l.idempotent.from != 0
	return l.idempotent.urgent || l.SinceCheckpoint() > 0
}

// FiledKeysEnd is the Seq before which, in a restored checkpoint, all idempotency keys are filed.
func (l *Live) FiledKeysEnd() int64 { return cmp.Or(l.idempotent.from, l.seq+1) }

// idempotentJob returns the kept job that was enqueued under a key, or 0.
func (l *Live) idempotentJob(task, key string, archive Archive) (int64, error) {
	name := idempotentKey(task, key)
	if id, found := l.idempotent.unfiled[name]; found {
		return id, nil
	}
	var id number
	_, err := archive.Get(idempotentTable, eventlog.Key(name), &id)
	return int64(id), err
}

// forgetIdempotent frees the key that an event gave to its job, if any.
func (l *Live) forgetIdempotent(e *eventlog.Event, archive Archive, batch *eventlog.Batch) error {
	if e.Idempotent == "" {
		return nil
	}
	// In a copy that learns of a pruning late, a later job may have the key by now.
	holder, err := l.idempotentJob(e.Task, e.Idempotent, archive)
	if holder == e.Job {
		name := idempotentKey(e.Task, e.Idempotent)
		delete(l.idempotent.unfiled, name)
		batch.Delete(idempotentTable, eventlog.Key(name))
	}
	return err
}

// CheckIdempotent fails unless an event's filed idempotency key leads to its job.
func CheckIdempotent(e *eventlog.Event, archive Archive) error {
	if e.Idempotent == "" {
		return nil
	}
	id, err := new(Live).idempotentJob(e.Task, e.Idempotent, archive)
	if err == nil && id != e.Job {
		return fmt.Errorf("%w: the checkpoint lacks the idempotency key of job %d", eventlog.ErrDerived, e.Job)
	}
	return err
}
