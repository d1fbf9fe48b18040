package queuetest_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

var remind = queue.NewTask[string]("remind", queue.Delay(24*time.Hour))

func sendReminder(_ context.Context, job *worker.Job[string]) error {
	if job.Payload == "" {
		return worker.Permanent(errors.New("no name"))
	}
	return job.SetResult("reminded " + job.Payload)
}

func ExampleQueue_Advance() {
	t, end := newExampleT() // In a test, use its own t.
	defer end()

	q := queuetest.New(t)
	w := worker.New(q.Queue)
	worker.Handle(w, remind, sendReminder)
	if _, err := remind.Enqueue(t.Context(), q.Queue, "Ada"); err != nil {
		t.Fatal(err)
	}
	fmt.Println(w.RunOnce(t.Context()))
	q.Advance(24 * time.Hour)
	fmt.Println(w.RunOnce(t.Context()))
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleEnqueued() {
	t, end := newExampleT() // In a test, use its own t.
	defer end()

	q := queuetest.New(t)
	if _, err := remind.EnqueueMany(t.Context(), q.Queue, []string{"Ada", "Bob"}); err != nil {
		t.Fatal(err)
	}
	fmt.Println(queuetest.Enqueued(q, remind))
	// Output: [Ada Bob]
}

func ExampleRun() {
	t, end := newExampleT() // In a test, use its own t.
	defer end()

	job := queuetest.Run(t, remind, sendReminder, "Ada")
	fmt.Println(job.State, string(job.Result))
	job = queuetest.Run(t, remind, sendReminder, "")
	fmt.Println(job.State, job.LastError)
	// Output:
	// succeeded "reminded Ada"
	// dead no name
}
