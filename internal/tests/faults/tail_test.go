//go:build linux

package faults_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

// startFillingATail starts an owner that has acknowledged jobs from its tail, and moved none of them.
func startFillingATail(t *testing.T, path string) actor {
	c := start(t, part{Path: path, Producers: 1, CheckpointEvery: never, TellsSteps: true, Pause: time.Millisecond})
	c.awaitBeginning(activity(store.WriteTail), 50)
	return c
}

func expectJobsOnlyInTheTail(t *testing.T, remarks []child.Remark) {
	t.Helper()
	var last activity
	for _, r := range child.Only(ended, remarks) {
		last = activity(r.Text)
	}
	if last != activity(store.WriteTail) {
		t.Fatalf("the owner's last step was %q", last)
	}
}

func TestEveryReaderSeesJobsThatAreOnlyInTheTail(t *testing.T) {
	ctx, path := t.Context(), testqueue.Path(t)
	remarks := startFillingATail(t, path).kill()
	expectJobsOnlyInTheTail(t, remarks)
	before := readText(t, path) + readText(t, path+wal.Suffix)
	expectKept(t, path, remarks) // It opens read-only, and verifies.

	q, err := queue.Open(path, queue.ReadOnly())
	expect.OK(t, err)
	defer q.Close()
	copied, exported := filepath.Join(t.TempDir(), "backup.db"), filepath.Join(t.TempDir(), "jobs.sqlite")
	expect.OK(t, errors.Join(q.Backup(ctx, copied), expect.ErrorOf(sqlexport.Export(ctx, q, exported))))
	expectKept(t, copied, remarks)
	db, err := sql.Open("sqlite", exported)
	expect.OK(t, err)
	defer db.Close()
	for _, r := range child.Only(enqueued, remarks) {
		var name string
		expect.OK(t, db.QueryRow(`SELECT payload_json ->> 'name' FROM jobs WHERE id = ?`, r.Job).Scan(&name))
		if name != r.Text {
			t.Fatalf("the export has job %d as %q, want %q", r.Job, name, r.Text)
		}
	}
	expect.Equal(t, "the queue's files after looking", readText(t, path)+readText(t, path+wal.Suffix), before)
}

func TestAGuestTakesOverJobsThatAreOnlyInTheTail(t *testing.T) {
	path := testqueue.Path(t)
	owner := startFillingATail(t, path)
	guest, err := queue.Open(path)
	expect.OK(t, err)
	defer guest.Close()
	remarks := owner.kill()
	expectJobsOnlyInTheTail(t, remarks)

	job, err := orders.Enqueue(t.Context(), guest, order{Name: "afterwards"})
	expect.OK(t, err)
	remarks = append(remarks, child.Remark{Kind: enqueued, Job: job.ID, Text: "afterwards"})
	expectKept(t, path, remarks)
	expect.OK(t, guest.Close())
	expect.Fails(t, expect.ErrorOf(os.Stat(path+wal.Suffix)), os.ErrNotExist)
	expectKept(t, path, remarks)
}
