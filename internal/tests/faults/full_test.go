//go:build linux

package faults_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// fill takes all the free space of the folder's disk.
func fill(t *testing.T, folder string) (free func()) {
	t.Helper()
	ballast, err := os.CreateTemp(folder, "ballast")
	expect.OK(t, err)
	defer ballast.Close()
	for block := make([]byte, 4<<10); err == nil; {
		_, err = ballast.Write(block)
	}
	expect.Fails(t, err, syscall.ENOSPC)
	return func() { expect.OK(t, os.Remove(ballast.Name())) }
}

// expectReads asks each kind of question.
func expectReads(t *testing.T, q *queue.Queue) {
	t.Helper()
	expect.OK(t, errors.Join(inspect.do(t.Context(), q, ""), expect.ErrorOf(q.Stats(t.Context())), q.Verify(t.Context())))
}

func expectNoSpace(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
		t.Fatalf("%s: the error is %v, which does not name the full disk", what, err)
	}
}

func TestAFullDiskGivesErrorsUntilThereIsSpace(t *testing.T) {
	onSmallDisk(t, func(folder string) {
		ctx, path := t.Context(), filepath.Join(folder, "q.db")
		p := busy(path)
		p.TellsSteps = false
		owner := start(t, p)
		owner.Await(succeeded, 200)
		q, err := queue.Open(path)
		expect.OK(t, err)
		defer q.Close()

		free := fill(t, folder)
		owner.Await(refused, 20)
		expectReads(t, q)
		_, err = q.Enqueue(ctx, "large", strings.Repeat(".", 500<<10))
		expect.Fails(t, err, queue.ErrOutcomeUnknown)
		expectNoSpace(t, "enqueue", err)
		expectNoSpace(t, "compact", q.Compact(ctx))
		expectNoSpace(t, "back up", backup.do(ctx, q, path))
		if err := prune.do(ctx, q, path); err != nil { // It works if the file has free pages.
			expectNoSpace(t, "prune", err)
		}
		expectReads(t, q)

		free()
		owner.awaitMore(succeeded, 200)
		expect.OK(t, errors.Join(expect.ErrorOf(q.Prune(ctx, queue.PruneOptions{OlderThan: time.Minute})), q.Compact(ctx), q.Close()))
		remarks := owner.kill()
		for _, r := range child.Only(refused, remarks) {
			expectNoSpace(t, "a call of the owner", errors.New(r.Text))
		}
		t.Logf("%d calls were refused; %s", len(child.Only(refused, remarks)), expectKept(t, path, remarks))
	})
}

// crashWithALargeTail leaves more in the tail than the file has room for. Time is fake, so no pause can empty the tail.
func crashWithALargeTail(t *testing.T, path string) (remarks []child.Remark) {
	synctest.Test(t, func(t *testing.T) {
		dead, errCrash := false, errors.New("the process has died")
		q, err := queue.Open(path, testqueue.Alone, func(c *backend.Config) {
			c.Intercept = func(_ store.Step, do func() error) error {
				if dead {
					return errCrash
				}
				return do()
			}
		})
		expect.OK(t, err)
		for i := range 50 {
			o := order{Name: strconv.Itoa(i), Padding: strings.Repeat(".", 20<<10)}
			job, err := orders.Enqueue(t.Context(), q, o)
			expect.OK(t, err)
			remarks = append(remarks, child.Remark{Kind: enqueued, Job: job.ID, Text: o.Name})
		}
		dead = true
		expect.Fails(t, q.Close(), errCrash)
	})
	return remarks
}

func TestACrashedQueueOpensOnAFullDisk(t *testing.T) {
	onSmallDisk(t, func(folder string) {
		ctx, path := t.Context(), filepath.Join(folder, "q.db")
		remarks := crashWithALargeTail(t, path)
		free := fill(t, folder)
		expectKept(t, path, remarks)

		for range 2 { // Closing must not cost the tail either.
			q, err := queue.Open(path)
			expect.OK(t, err)
			expectReads(t, q)
			expectNoSpace(t, "enqueue", expect.ErrorOf(orders.Enqueue(ctx, q, order{})))
			expectKept(t, path, remarks)
			expectNoSpace(t, "close", q.Close())
			expect.OK(t, expect.ErrorOf(os.Stat(path+wal.Suffix)))
		}

		q, err := queue.Open(path)
		expect.OK(t, err)
		free()
		job, err := orders.Enqueue(ctx, q, order{Name: "afterwards"})
		expect.OK(t, errors.Join(err, q.Close()))
		expect.Fails(t, expect.ErrorOf(os.Stat(path+wal.Suffix)), os.ErrNotExist)
		t.Log(expectKept(t, path, append(remarks, child.Remark{Kind: enqueued, Job: job.ID, Text: "afterwards"})))
	})
}
