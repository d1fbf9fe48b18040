package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestEachEventCountsOnceAcrossRuns(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	ok := func(_ any, err error) {
		t.Helper()
		expect.OK(t, err)
	}
	expect := func(queueName, file, want string) {
		t.Helper()
		var out strings.Builder
		if err := run(ctx, filepath.Join(dir, queueName), filepath.Join(dir, file), &out); err != nil {
			out.WriteString(err.Error())
		}
		expect.Contains(t, out.String(), want)
	}
	open := func(name string) *queue.Queue {
		q, err := queue.Open(filepath.Join(dir, name), queue.WithLogger(nil))
		ok(q, err)
		t.Cleanup(func() { ok(nil, q.Close()) })
		return q
	}
	q, mail := open("q.db"), queue.NewTask[bool]("mail", queue.MaxAttempts(1))
	w := worker.New(q)
	worker.Handle(w, mail, func(_ context.Context, job *worker.Job[bool]) error {
		if !job.Payload && job.Attempt == 1 {
			return errors.New("bounced")
		}
		return nil
	})

	ok(mail.EnqueueMany(ctx, q, []bool{true, true, false}))
	expect("q.db", "table", "mail: 0 succeeded, 0 died")
	ok(nil, w.Drain(ctx))
	expect("q.db", "table", "mail: 2 succeeded, 1 died")
	expect("q.db", "table", "mail: 2 succeeded, 1 died")

	ok(q.Prune(ctx, queue.PruneOptions{}))
	ok(nil, errors.Join(q.Retry(ctx, 3), w.Drain(ctx)))
	expect("q.db", "table", "mail: 3 succeeded, 1 died")
	expect("q.db", "new table", "fallen behind")
	open("other.db")
	expect("other.db", "table", "another queue")
}
