package queue_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// sendDue runs the emails that may start. Mail to nobody ends dead.
func sendDue(q *queue.Queue) {
	w := worker.New(q, worker.Concurrency(1))
	worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[Email]) error {
		if job.Payload.To == "" {
			return worker.Permanent(errors.New("no recipient"))
		}
		fmt.Println("sent to", job.Payload.To)
		return nil
	})
	check(w.Drain(context.Background()))
}

func ExampleUnique() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	remind := func() {
		job := must(sendEmail.Enqueue(context.Background(), q, Email{To: "ada"}, queue.Unique("reminder:ada")))
		fmt.Println("job", job.ID, "duplicate:", job.Duplicate)
	}

	remind()
	remind()
	sendDue(q)
	remind()
	// Output:
	// job 1 duplicate: false
	// job 1 duplicate: true
	// sent to ada
	// job 2 duplicate: false
}

func ExampleIdempotent() {
	q, cleanup := openExampleQueue()
	defer cleanup()

	for range 2 {
		job := must(sendEmail.Enqueue(context.Background(), q, Email{To: "ada"}, queue.Idempotent("order:42")))
		fmt.Println("job", job.ID, "is", job.State)
		sendDue(q)
	}
	// Output:
	// job 1 is queued
	// sent to ada
	// job 1 is succeeded
}

func ExampleKey() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	must(sendEmail.Enqueue(ctx, q, Email{To: "ada, first"}, queue.Key("ada")))
	must(sendEmail.Enqueue(ctx, q, Email{To: "ada, second"}, queue.Key("ada"), queue.Priority(9)))
	must(sendEmail.Enqueue(ctx, q, Email{To: "bob"}, queue.Key("bob"), queue.Priority(5)))
	sendDue(q)
	// Output:
	// sent to bob
	// sent to ada, first
	// sent to ada, second
}

func ExampleAfter() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	parent := must(sendEmail.Enqueue(ctx, q, Email{To: "ada"}))
	child := must(sendEmail.Enqueue(ctx, q, Email{To: "bob"}, queue.After(parent.ID)))
	fmt.Println(child.State)
	check(q.Cancel(ctx, parent.ID))
	fmt.Println(must(q.Get(ctx, child.ID)).State)
	// Output:
	// waiting
	// cancelled
}

func ExampleAfterEntries() {
	q, cleanup := openExampleQueue()
	defer cleanup()

	for _, job := range must(q.EnqueueMany(context.Background(), []queue.Request{
		{Task: "download"},
		{Task: "resize", Options: []queue.Option{queue.AfterEntries(0)}},
		{Task: "scan", Options: []queue.Option{queue.AfterEntries(0)}},
		{Task: "publish", Options: []queue.Option{queue.AfterEntries(1, 2)}},
	})) {
		fmt.Println(job.ID, job.Task, job.State, job.After)
	}
	// Output:
	// 1 download queued []
	// 2 resize waiting [1]
	// 3 scan waiting [1]
	// 4 publish waiting [2 3]
}

func ExampleQueue_Pause() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	check(q.Pause(ctx, "newsletter"))
	must(sendEmail.Enqueue(ctx, q, Email{To: "ada"}, queue.InQueue("newsletter")))
	must(sendEmail.Enqueue(ctx, q, Email{To: "bob"}))
	sendDue(q)
	check(q.Resume(ctx, "newsletter"))
	sendDue(q)
	// Output:
	// sent to bob
	// sent to ada
}

func ExampleQueue_SetLimit() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	const gap = 20 * time.Millisecond
	check(q.SetLimit(ctx, queue.DefaultQueue, queue.Limit{Rate: 1, Per: gap}))
	must(sendEmail.EnqueueMany(ctx, q, []Email{{To: "ada"}, {To: "bob"}}))
	sendDue(q)
	first, second := must(q.Get(ctx, 1)), must(q.Get(ctx, 2))
	fmt.Println("spaced out:", second.StartedAt.Sub(first.StartedAt) >= gap)
	// Output:
	// sent to ada
	// sent to bob
	// spaced out: true
}

func ExampleQueue_SetSchedule() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	check(q.SetSchedule(ctx, queue.Schedule{
		Name: "digest", Cron: "0 9 * * MON", Zone: "Asia/Tokyo",
		Job: queue.Request{Task: sendEmail.Name(), Payload: Email{To: "team"}},
	}))
	for _, s := range must(q.Settings(ctx)).Schedules {
		fmt.Println(s.Name, "next runs on", s.NextRun.Format("Monday at 15:04 MST"))
	}
	// Output: digest next runs on Monday at 00:00 UTC
}

func ExampleQueue_RetryAll() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	must(sendEmail.EnqueueMany(ctx, q, make([]Email, 3)))
	sendDue(q)

	filter := queue.Filter{Search: "no recipient"}
	fmt.Println("would retry", must(q.RetryAll(ctx, filter, queue.DryRun())).Jobs)
	fmt.Println("retried", must(q.RetryAll(ctx, filter, queue.Spread(time.Hour))).Jobs)
	// Output:
	// would retry 3
	// retried 3
}

func ExampleQueue_CancelAll() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	must(sendEmail.EnqueueMany(ctx, q, []Email{{To: "ada"}, {To: "bob"}}, queue.InQueue("newsletter")))

	fmt.Println("cancelled", must(q.CancelAll(ctx, queue.Filter{Queue: "newsletter"})).Jobs)
	// Output: cancelled 2
}

func ExampleQueue_SetSchema() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	check(q.SetSchema(ctx, sendEmail.Name(), []byte(`{"properties": {"to": {"type": "string"}}}`)))
	_, err := q.Enqueue(ctx, sendEmail.Name(), map[string]int{"to": 7})
	fmt.Println(err)
	// Output: the payload does not fit the schema of task "send_email": at '/to': got number, want string
}
