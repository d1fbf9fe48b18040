package conformance_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
	"github.com/rewindq/rewindq/worker"
)

// foldSoon has every prune fold the queue's own old events.
func foldSoon(c *backend.Config) { c.FoldEvery = 1 }

func TestAMirrorThatWasAwayForLongCatchesUp(t *testing.T) {
	q := testqueue.New(t, foldSoon)
	mirror, fresh := filepath.Join(t.TempDir(), "mirror.sqlite"), filepath.Join(t.TempDir(), "fresh.sqlite")
	q.MustEnqueue("task", "kept", queue.Delay(1000*time.Hour))
	for round := range 4 {
		q.OK(errors.Join(q.Cancel(q.Ctx, q.MustEnqueue("task", round).ID), q.Pause(q.Ctx, "mail")))
		if round == 0 {
			expect.Must(sqlexport.Export(q.Ctx, q.Queue, mirror))
		}
		q.OK(q.Resume(q.Ctx, "mail"))
		q.Advance(time.Hour)
		q.MustPrune(queue.PruneOptions{})
	}
	expect.Equal(t, "pauses that are left", len(q.MustEvents(0, queue.Kept(), queue.OfKind(queue.EventPaused))), 0)
	head, reached := q.MustStats().Seq, new(atomic.Int64)
	stop := testqueue.Background(t, func(ctx context.Context) error {
		return sqlexport.Follow(ctx, q.Queue, mirror, sqlexport.WithProgress(func(done, _ int64) { reached.Store(done) }))
	})
	expect.Eventually(t, "the mirror has caught up", func() bool { return reached.Load() == head })
	stop()
	expect.Must(sqlexport.Export(q.Ctx, q.Queue, fresh))
	expect.Equal(t, "the mirror", contentsOf(t, mirror), contentsOf(t, fresh))
}

func contentsOf(t *testing.T, export string) (contents string) {
	db := expect.Must(sql.Open("sqlite", export))
	defer db.Close()
	expect.OK(t, db.QueryRow(`SELECT (SELECT group_concat(id) FROM jobs) || ' ' || (SELECT group_concat(seq) FROM events)`).Scan(&contents))
	return contents
}

// Each page that the reader gets is followed by more work than it holds, and by the time for a prune.
func TestALongReadEndsHoweverBusyRetentionIs(t *testing.T) {
	const jobs = 1500
	for name, read := range map[string]func(context.Context, *queue.Queue, string) error{
		"backup": func(ctx context.Context, q *queue.Queue, path string) error { return q.Backup(ctx, path) },
		"export": func(ctx context.Context, q *queue.Queue, path string) error {
			return expect.ErrorOf(sqlexport.Export(ctx, q, path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q := testqueue.New(t)
			w := q.WorkerFor("task", succeed, worker.Concurrency(500))
			work := func() {
				q.EnqueueN("task", jobs)
				q.Drain(w)
			}
			q.OK(q.SetRetention(q.Ctx, queue.Retention{OlderThan: time.Second}))
			work()
			pages := 0
			q.OK(read(q.Ctx, testqueue.Intercepted(q.Queue, func(call backend.Call, proceed func() error) error {
				err := proceed()
				if _, isPage := call.(*backend.Events); isPage {
					pages++
					q.Advance(2 * time.Second)
					work()
				}
				if pages > 20 {
					return errors.New("the read does not end")
				}
				return err
			}), testqueue.Path(t)))
			expect.Eventually(t, "retention goes on", func() bool {
				q.Clock.Advance(time.Second)
				return q.MustStats().Total() == 0
			})
		})
	}
}

func TestQueuesWhoseJobsWereAllPrunedAreForgotten(t *testing.T) {
	const names = 1200
	q := testqueue.New(t)
	requests := make([]queue.Request, names)
	for i := range requests {
		requests[i] = queue.Request{Task: "task", Options: []queue.Option{queue.InQueue(fmt.Sprint("queue", i))}}
	}
	q.MustEnqueueMany(requests...)
	q.Drain(q.WorkerFor("task", succeed, worker.Concurrency(500)))
	q.OK(q.SetSchema(q.Ctx, "other", []byte("{}"))) // This event is to be the horizon.
	q.Restart()                                     // That leaves a snapshot which counts the jobs.
	point := queue.AtSeq(q.MustStats().Seq)
	q.MustPrune(queue.PruneOptions{})
	q.MustEnqueue("task", nil, queue.InQueue("queue7"))
	for range 2 {
		expect.Equal(t, "the queues then", len(expect.Must(q.At(point).Stats(q.Ctx)).Queues), 0)
		expect.Equal(t, "the queues now", len(q.MustStats().Queues), 1)
		totals := expect.Must(q.Measurements(q.Ctx)).Tasks
		expect.Equal(t, "the last counters", totals[1000:], []queue.TaskTotals{{FirstSeq: 1001, Succeeded: names - 1000}})
		q.OK(q.Compact(q.Ctx))
	}
}
