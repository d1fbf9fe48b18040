package damage_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestDamageCostsOneBlockAndSalvageSaysWhich(t *testing.T) {
	const jobs = 300
	im := write(t, func(s story) { s.enqueueMany(jobs, "job") })
	path := im.write(t)
	db := expect.Must(bbolt.Open(path, 0, nil))
	var lost block.Summary
	expect.OK(t, errors.Join(db.Update(func(tx *bbolt.Tx) error {
		c := tx.Bucket([]byte("events")).Cursor()
		key, value := c.Seek(codec.IntKey(jobs / 2))
		lost = expect.Must(block.Packed{}.Summary(key, value))
		value = bytes.Clone(value)
		value[len(value)/2] ^= 1
		return c.Bucket().Put(key, value)
	}), db.Close()))
	path = imageOf(t, path).withoutOldCopies(t).write(t)
	q := mustOpen(t, path, queue.ReadOnly())
	expect.Fails(t, q.Verify(t.Context()), queue.ErrDamaged, fmt.Sprintf("the block of events %d to %d", lost.First, lost.Last))
	expect.OK(t, errors.Join(expect.ErrorOf(q.Get(t.Context(), lost.First-1)), expect.ErrorOf(q.Get(t.Context(), lost.Last+1))))
	losses, err := queue.Salvage(t.Context(), path, path+".saved")
	expect.OK(t, err)
	want := eventlog.IDSet{{First: lost.First, Last: lost.Last}}
	expect.Equal(t, "the losses", losses, queue.Losses{Events: want, Jobs: want})
	expect.Equal(t, "the jobs saved", expect.Must(mustOpen(t, path+".saved").Stats(t.Context())).Queued, jobs-lost.Count)
}

// Damage shows what a call reads: here, all but the ends of a history and its step is unreadable.
func TestCallsAboutAJobDoNotReadItsWholeHistory(t *testing.T) {
	const snoozes = 400
	var runs int
	newWorker := func(q *queue.Queue) *worker.Worker {
		w := worker.New(q, worker.Concurrency(1))
		worker.Handle(w, task, func(ctx context.Context, job *worker.Job[string]) error {
			runs++
			value, err := worker.Step(ctx, job, "first", func() (int, error) { return runs, nil })
			if runs == 10 {
				job.Logger().Info("long ago")
			}
			if err != nil || value != 1 || runs > snoozes {
				return cmp.Or(err, job.SetResult(value))
			}
			return worker.Snooze(0)
		})
		return w
	}
	ctx := t.Context()
	var history []queue.Change
	q := mustOpen(t, write(t, func(s story) {
		s.enqueue("job")
		for w := newWorker(s.Queue); runs < snoozes; {
			expect.Must(w.RunOnce(ctx))
		}
		history = expect.Must(s.History(ctx, 1))
	}).spoil(t, "long ago").write(t))
	expectReport(t, expect.ErrorOf(q.History(ctx, 1)))
	expect.OK(t, expect.ErrorOf(q.Explain(ctx, 1)))
	for _, then := range []queue.Change{history[255], history[256], history[600], history[len(history)-1]} {
		job, err := q.At(queue.AtSeq(then.Seq)).Get(ctx, 1)
		expect.OK(t, err)
		expect.Equal(t, fmt.Sprint("the job at ", then.Seq), job, then.Job)
		expect.OK(t, expect.ErrorOf(q.At(queue.AtSeq(then.Seq)).Stats(ctx)))
	}
	from := history[300].Seq
	for _, option := range []queue.EventOption{queue.OfJob(1), queue.OfTask("task")} {
		expect.Equal(t, "the later events", len(expect.All(t, q.Events(ctx, from, option))), len(history)-300)
	}
	expect.OK(t, newWorker(q).Drain(ctx))
	expect.Equal(t, "the result", string(expect.Must(q.Get(ctx, 1)).Result), "1")
	expect.Equal(t, "jobs pruned", expect.Must(q.Prune(ctx, queue.PruneOptions{})), 1)
	expect.OK(t, q.Verify(ctx))
}

func TestSalvageDoubtsTheSettingsIfOneThatAFoldKeptIsLost(t *testing.T) {
	q := testqueue.New(t, func(c *backend.Config) { c.FoldEvery = 1 })
	q.OK(errors.Join(q.Pause(q.Ctx, "important"), q.Pause(q.Ctx, "brief"), q.Resume(q.Ctx, "brief"), q.Pause(q.Ctx, "last")))
	q.Advance(time.Hour)
	q.MustPrune(queue.PruneOptions{})
	backup := tempPath(t)
	q.OK(q.Backup(q.Ctx, backup))
	expect.Equal(t, "doubt without damage", expect.Must(queue.AssessLosses(q.Ctx, backup)).Settings, false)
	// The first also damages the checkpoint, which names the queue as JSON does.
	for _, text := range []string{"important", "\xa9important"} {
		losses := expect.Must(queue.AssessLosses(q.Ctx, imageOf(t, backup).spoil(t, text).write(t)))
		expect.Equal(t, "doubt", losses.Settings, true)
	}
}
