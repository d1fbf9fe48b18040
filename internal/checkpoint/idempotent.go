package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// Idempotency keys last as long as their jobs, so they live in a table. They come in no
// order, and each may cost a page of it. So they are buffered in memory, and then written
// over eight checkpoints, which keeps each commit short. After a crash they are read from the log.
const (
	idempotentTable  codec.Table = "idempotent"
	writeKeysEvery               = 64 << 10 // events
	roundCheckpoints             = 8
)

type idempotency struct {
	buffered map[string]int64
	from     int64 // the keys of events before this Seq are stored; 0 if all are

	round    []string // the keys that this round has yet to store, in order
	roundEnd int64    // the Seq at which it began
	share    int      // of each checkpoint
}

// idempotentKey cannot be ambiguous, because no name holds a control character.
func idempotentKey(task, key string) string { return task + "\x00" + key }

func (i *idempotency) add(e *eventlog.Event) {
	if e.Idempotent != "" {
		i.buffered[idempotentKey(e.Task, e.Idempotent)], i.from = e.Job, cmp.Or(i.from, e.Seq)
	}
}

// checkpoint stores all keys if it is urgent, however few they are.
func (i *idempotency) checkpoint(seq int64, urgent bool, batch *store.Batch) {
	if urgent && i.from != 0 || len(i.round) == 0 && i.from != 0 && seq-i.from >= writeKeysEvery {
		i.round, i.roundEnd = slices.Sorted(maps.Keys(i.buffered)), seq
		i.share = len(i.round)/roundCheckpoints + 1
		if urgent {
			i.share = len(i.round)
		}
	} else if len(i.round) == 0 {
		return
	}
	batch.Scatter(idempotentTable)
	n := min(i.share, len(i.round))
	for _, key := range i.round[:n] {
		if job, found := i.buffered[key]; found { // It may have been pruned since.
			batch.Put(idempotentTable, codec.Key(key), new(number(job)))
			delete(i.buffered, key)
		}
	}
	i.round = i.round[n:]
	if len(i.buffered) == 0 {
		i.reset()
	} else if len(i.round) == 0 {
		i.from = i.roundEnd + 1
	}
}

func (i *idempotency) reset() { *i = idempotency{buffered: map[string]int64{}} }

func (i *idempotency) restore(upTo int64, r archive.Reader) error {
	if i.from == 0 {
		return nil
	}
	for e, err := range r.Events(i.from) {
		if err != nil || e.Seq > upTo {
			return err
		}
		i.add(e)
	}
	return nil
}

// StoredKeysEnd is the Seq before which, in a restored checkpoint, all idempotency keys are stored.
func (l *Live) StoredKeysEnd() int64 { return cmp.Or(l.idempotent.from, l.Seq+1) }

// IdempotentJob returns the kept job that was enqueued under a key, or 0.
func (l *Live) IdempotentJob(task, key string, r archive.Reader) (int64, error) {
	name := idempotentKey(task, key)
	if id, found := l.idempotent.buffered[name]; found {
		return id, nil
	}
	var id number
	_, err := r.Get(idempotentTable, codec.Key(name), &id)
	return int64(id), err
}

// forgetIdempotent frees the key that an event gave to its job, if any.
func (l *Live) forgetIdempotent(e *eventlog.Event, r archive.Reader, batch *store.Batch) error {
	if e.Idempotent == "" {
		return nil
	}
	// In a copy that learns of a pruning late, a later job may have the key by now.
	holder, err := l.IdempotentJob(e.Task, e.Idempotent, r)
	if holder == e.Job {
		name := idempotentKey(e.Task, e.Idempotent)
		delete(l.idempotent.buffered, name)
		batch.Delete(idempotentTable, codec.Key(name))
	}
	return err
}

// CheckIdempotent fails unless each event's idempotency key is stored, and leads to its job.
func CheckIdempotent(events []eventlog.Event, r archive.Reader) error {
	var nothingBuffered Live
	for i := range events {
		e := &events[i]
		if id, err := nothingBuffered.IdempotentJob(e.Task, e.Idempotent, r); err != nil || id != e.Job {
			return cmp.Or(err, fmt.Errorf("%w: the checkpoint lacks the idempotency key of job %d", errs.ErrDerived, e.Job))
		}
	}
	return nil
}
