package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestMain(m *testing.M) { child.Main(m.Run, relayUntilKilled) }

// A part tells a child process where to relay, and at which moment to die.
type part struct{ Dir, Moment string }

func Example() {
	if err := run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	// Output: job 1: receipt for order 1 sent to reader@example.com
}

const dying child.Kind = "dying"

// A doomed queue kills its process at one moment of an enqueue.
type doomed struct {
	*queue.Queue
	moment string
}

func (d *doomed) reach(moment string) {
	if moment == d.moment {
		child.Say(child.Remark{Kind: dying})
		child.Die()
	}
}

func (d *doomed) EnqueueMany(ctx context.Context, requests []queue.Request) ([]queue.Job, error) {
	defer d.reach("before the delete")
	return d.Queue.EnqueueMany(ctx, requests)
}

func relayUntilKilled(ctx context.Context, p part) {
	d := &doomed{moment: p.Moment}
	db := expect.Must(openShop(ctx, filepath.Join(p.Dir, "shop.sqlite")))
	d.Queue = expect.Must(queue.Open(filepath.Join(p.Dir, "rewindq.db"), testqueue.AroundCommits(func(commit func() error) error {
		d.reach("before the commit")
		defer d.reach("before the reply")
		return commit()
	})))
	child.Check(relay(ctx, db, d))
}

func newShop(t *testing.T) (db *sql.DB, dir string) {
	dir = t.TempDir()
	db, err := openShop(t.Context(), filepath.Join(dir, "shop.sqlite"))
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, db.Close()) })
	return db, dir
}

func expectRows(t *testing.T, db *sql.DB, table string, want int) {
	t.Helper()
	var rows int
	expect.OK(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+table).Scan(&rows))
	expect.Equal(t, "the rows of "+table, rows, want)
}

func withQueue(t *testing.T, dir string, use func(*queue.Queue)) {
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"))
	expect.OK(t, err)
	use(q)
	expect.OK(t, testqueue.VerifyAndClose(q))
}

func TestEachOrderGetsOneJobWhereverTheRelayIsKilled(t *testing.T) {
	const orders = 2*batchSize + 10
	db, dir := newShop(t)
	for range orders {
		expect.OK(t, placeOrder(t.Context(), db, "reader@example.com"))
	}
	for _, kill := range []struct {
		moment string
		left   int
	}{
		{"before the commit", orders},
		{"before the reply", orders},
		{"before the delete", orders},
		{"before the reply", orders - batchSize}, // The first batch is all duplicates, and needs no commit.
		{"before the commit", orders - 2*batchSize},
	} {
		relay := child.Play(t, "the relay", part{dir, kill.moment})
		relay.Await(dying, 1)
		relay.AwaitExit()
		expectRows(t, db, "outbox", kill.left)
		withQueue(t, dir, func(q *queue.Queue) { // A job that has finished must not come back either.
			w := worker.New(q)
			worker.Handle(w, sendReceipt, func(context.Context, *worker.Job[Receipt]) error { return nil })
			expect.OK(t, w.Drain(t.Context()))
		})
	}

	withQueue(t, dir, func(q *queue.Queue) {
		expect.OK(t, relay(t.Context(), db, q))
		var jobs int64
		for job, err := range q.List(t.Context(), queue.Filter{}) {
			var receipt Receipt
			expect.OK(t, errors.Join(err, json.Unmarshal(job.Payload, &receipt)))
			jobs++
			if receipt.Order != jobs {
				t.Fatalf("job %d is for order %d", job.ID, receipt.Order)
			}
		}
		expect.Equal(t, "jobs", jobs, orders)
	})
	expectRows(t, db, "outbox", 0)
}

func TestAnOrderWhoseJobWouldBeRefusedIsRolledBack(t *testing.T) {
	db, _ := newShop(t)
	expect.Fails(t, placeOrder(t.Context(), db, strings.Repeat("x", queue.MaxValueBytes)), queue.ErrInvalid)
	expectRows(t, db, "orders", 0)
	expectRows(t, db, "outbox", 0)
}
