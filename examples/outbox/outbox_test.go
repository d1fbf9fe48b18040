package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const momentEnv = "OUTBOX_TEST_KILL_AT"

func TestMain(m *testing.M) {
	if moment := os.Getenv(momentEnv); moment != "" {
		log.Fatal("the relay outlived its moment: ", relayUntilKilled(os.Args[1], moment))
	}
	m.Run()
}

func Example() {
	if err := run(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	// Output: job 1: receipt for order 1 sent to reader@example.com
}

// A doomed queue kills its process at one moment of an enqueue.
type doomed struct {
	*queue.Queue
	moment string
}

func (d *doomed) reach(moment string) {
	if moment != d.moment {
		return
	}
	fmt.Print("killed")
	self, err := os.FindProcess(os.Getpid())
	err = errors.Join(err, self.Kill())
	if err != nil {
		log.Fatal(err)
	}
	select {}
}

func (d *doomed) EnqueueMany(ctx context.Context, requests []queue.Request) ([]queue.Job, error) {
	defer d.reach("before the delete")
	return d.Queue.EnqueueMany(ctx, requests)
}

func relayUntilKilled(dir, moment string) error {
	ctx, d := context.Background(), &doomed{moment: moment}
	db, err := openShop(ctx, filepath.Join(dir, "shop.sqlite"))
	if err != nil {
		return err
	}
	d.Queue, err = queue.Open(filepath.Join(dir, "rewindq.db"), func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error {
			d.reach("before the commit")
			defer d.reach("before the reply")
			return commit()
		})
	})
	if err != nil {
		return err
	}
	return relay(ctx, db, d)
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newShop(t *testing.T) (db *sql.DB, dir string) {
	dir = t.TempDir()
	db, err := openShop(t.Context(), filepath.Join(dir, "shop.sqlite"))
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db, dir
}

func expectRows(t *testing.T, db *sql.DB, table string, want int) {
	t.Helper()
	var rows int
	ok(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+table).Scan(&rows))
	if rows != want {
		t.Errorf("%s has %d rows, want %d", table, rows, want)
	}
}

func withQueue(t *testing.T, dir string, use func(*queue.Queue)) {
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"))
	ok(t, err)
	use(q)
	ok(t, errors.Join(q.Verify(t.Context()), q.Close()))
}

func TestEachOrderGetsOneJobWhereverTheRelayIsKilled(t *testing.T) {
	const orders = 2*batchSize + 10
	db, dir := newShop(t)
	for range orders {
		ok(t, placeOrder(t.Context(), db, "reader@example.com"))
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
		child := exec.CommandContext(t.Context(), os.Args[0], dir)
		child.Env = append(os.Environ(), momentEnv+"="+kill.moment)
		if output, err := child.CombinedOutput(); string(output) != "killed" {
			t.Fatalf("%s: %v: %s", kill.moment, err, output)
		}
		expectRows(t, db, "outbox", kill.left)
		withQueue(t, dir, func(q *queue.Queue) { // A job that has finished must not come back either.
			w := worker.New(q)
			worker.Handle(w, sendReceipt, func(context.Context, *worker.Job[Receipt]) error { return nil })
			ok(t, w.Drain(t.Context()))
		})
	}

	withQueue(t, dir, func(q *queue.Queue) {
		ok(t, relay(t.Context(), db, q))
		var jobs int64
		for job, err := range q.List(t.Context(), queue.Filter{}) {
			var receipt Receipt
			ok(t, errors.Join(err, json.Unmarshal(job.Payload, &receipt)))
			jobs++
			if receipt.Order != jobs {
				t.Fatalf("job %d is for order %d", job.ID, receipt.Order)
			}
		}
		if jobs != orders {
			t.Errorf("%d jobs for %d orders", jobs, orders)
		}
	})
	expectRows(t, db, "outbox", 0)
}

func TestAnOrderWhoseJobWouldBeRefusedIsRolledBack(t *testing.T) {
	db, _ := newShop(t)
	if err := placeOrder(t.Context(), db, strings.Repeat("x", queue.MaxValueBytes)); !errors.Is(err, queue.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	expectRows(t, db, "orders", 0)
	expectRows(t, db, "outbox", 0)
}
