package sqlexport_test

import (
	"context"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func TestMain(m *testing.M) { child.Main(m.Run, writeAndStall) }

type part struct{ Verb, QueuePath, Path string }

// writeAndStall stops in the middle of a transaction, to be killed there.
func writeAndStall(ctx context.Context, p part) {
	q := expect.Must(queue.Open(p.QueuePath))
	stall := sqlexport.WithProgress(func(done, total int64) {
		if done > total/2 && done < total {
			child.Stall(ctx)
		}
	})
	if p.Verb == "follow" {
		child.Check(sqlexport.Follow(ctx, q, p.Path, stall))
	} else {
		expect.Must(sqlexport.Export(ctx, q, p.Path, stall))
	}
}

func TestKilledWriterLeavesAWholeFile(t *testing.T) {
	t.Parallel()
	for _, verb := range []string{"export", "follow"} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			queuePath, path := testqueue.Path(t), testqueue.Path(t)
			q := testqueue.Open(t, queuePath)
			runChores(q, 10)
			export(t, q, path)
			addChores(q, 9000) // More than SQLite's cache holds, so uncommitted pages reach the disk.
			expect.OK(t, q.Close())

			writer := child.Play(t, verb, part{verb, queuePath, path})
			writer.Await(child.Stalled, 1)
			wantRefused(t, path, sqlexport.ErrBusy)
			writer.Kill()

			q = testqueue.Open(t, queuePath)
			wantAnswer(t, path, `SELECT count(*) FROM jobs`, "10")
			wantFaithful(t, q, path)
			follow(t, q, path)
			awaitCurrent(t, q, path)
			wantFaithful(t, q, path)
		})
	}
}

// If a refusal dropped the follower's locks, the next process to close the file
// would think itself the last, and delete the write-ahead log under the follower.
func TestRefusingASecondWriterDoesNotDisturbTheFirst(t *testing.T) {
	t.Parallel()
	needSQLite3(t)
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	follow(t, q, path)
	for jobs := 1; jobs <= 3; jobs++ {
		addChores(q, 1)
		awaitCurrent(t, q, path)
		wantRefused(t, path, sqlexport.ErrBusy)
		wantLines(t, "jobs", sqlite3(t, path, `SELECT count(*) FROM jobs`), []string{line(jobs)})
	}
}
