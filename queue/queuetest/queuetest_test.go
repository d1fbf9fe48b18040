package queuetest_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func TestRunMakesOneAttemptWithoutJitter(t *testing.T) {
	job := queuetest.Run(t, remind, func(context.Context, *worker.Job[string]) error { return errors.New("boom") }, "Ada")
	if wait := job.RunAt.Sub(job.CreatedAt); job.State != queue.Retrying || job.Attempts != 1 || wait != 5*time.Second {
		t.Errorf("got %+v", job)
	}
}

func TestAdvanceWakesARunningWorker(t *testing.T) {
	q := queuetest.New(t)
	w := worker.New(q.Queue)
	worker.Handle(w, remind, sendReminder)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- w.Run(ctx) }()

	_, err := remind.Enqueue(ctx, q.Queue, "Ada")
	expect.OK(t, err)
	q.Advance(25 * time.Hour)
	job, err := q.Wait(ctx, 1)
	stop()
	expect.OK(t, errors.Join(err, <-ended))
	if job.State != queue.Succeeded || !job.StartedAt.Equal(q.Now()) {
		t.Errorf("got %+v", job)
	}
}

func TestEnqueuedKeepsToItsTask(t *testing.T) {
	q := queuetest.New(t)
	_, err := q.EnqueueMany(t.Context(), []queue.Request{remind.Request("Ada"), {Task: "other", Payload: 1}, remind.Request("Bob")})
	expect.OK(t, errors.Join(err, q.Cancel(t.Context(), 1)))
	expect.Equal(t, "the payloads", queuetest.Enqueued(q, remind), []string{"Ada", "Bob"})
}

func TestTeardownReportsAnUnsoundQueue(t *testing.T) {
	inner := &exampleT{}
	q := queuetest.New(inner, func(c *backend.Config) { c.CheckpointEvery = 1 })
	_, err := remind.Enqueue(t.Context(), q.Queue, "a payload to damage")
	expect.OK(t, err)
	file, err := os.OpenFile(filepath.Join(inner.dir, "rewindq.db"), os.O_RDWR, 0)
	expect.OK(t, err)
	content, err := os.ReadFile(file.Name())
	expect.OK(t, err)
	_, err = file.WriteAt([]byte("A"), int64(bytes.Index(content, []byte("a payload to damage"))))
	expect.OK(t, errors.Join(err, file.Close()))
	if got := inner.end(); len(got) != 1 || !strings.Contains(got[0], "damaged") {
		t.Errorf("the teardown reported %q", got)
	}
}
