package queue_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type Email struct {
	To string `json:"to"`
}

var sendEmail = queue.NewTask[Email]("send_email", queue.MaxAttempts(10))

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func openExampleQueue() (_ *queue.Queue, cleanup func()) {
	dir := must(os.MkdirTemp("", "rewindq"))
	q := must(queue.Open(filepath.Join(dir, "rewindq.db"), queue.WithLogger(nil)))
	return q, func() { check(errors.Join(q.Close(), os.RemoveAll(dir))) }
}

func ExampleTask_Enqueue() {
	q, cleanup := openExampleQueue()
	defer cleanup()

	job, err := sendEmail.Enqueue(context.Background(), q, Email{To: "reader@example.com"}, queue.Delay(time.Hour))
	check(err)
	fmt.Printf("job %d is %s with %s, due in %s\n", job.ID, job.State, job.Payload, job.RunAt.Sub(job.CreatedAt))
	// Output: job 1 is queued with {"to":"reader@example.com"}, due in 1h0m0s
}

func ExampleQueue_EnqueueMany() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()

	_, err := q.EnqueueMany(ctx, []queue.Request{
		sendEmail.Request(Email{To: "reader@example.com"}),
		{Task: "resize", Payload: 640, Options: []queue.Option{queue.MaxAttempts(0)}},
	})
	fmt.Println(err)
	fmt.Println(must(q.Stats(ctx)).Total(), "jobs stored")
	// Output:
	// entry 2 of 2: max attempts is 0; it must be from 1 to 1000000000
	// 0 jobs stored
}

func ExampleQueue_List() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	must(sendEmail.EnqueueMany(ctx, q, []Email{{"ada@example.com"}, {"bob@example.org"}, {"eve@example.com"}}))

	for job, err := range q.List(ctx, queue.Filter{State: queue.Queued, Search: "example.com"}) {
		check(err)
		fmt.Println(job.ID, string(job.Payload))
	}
	// Output:
	// 1 {"to":"ada@example.com"}
	// 3 {"to":"eve@example.com"}
}

func ExampleQueue_History() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}, queue.Backoff(0, 0)))
	w := worker.New(q)
	worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[Email]) error {
		if job.Attempt == 1 {
			return errors.New("connection refused")
		}
		return nil
	})
	check(w.Drain(ctx))

	for _, change := range must(q.History(ctx, job.ID)) {
		fmt.Printf("%-9s -> %-9s %q\n", change.Kind, change.Job.State, change.Error)
	}
	// Output:
	// enqueued  -> queued    ""
	// claimed   -> running   ""
	// failed    -> failed    "connection refused"
	// retried   -> retrying  ""
	// claimed   -> running   ""
	// succeeded -> succeeded ""
}

func ExampleQueue_Cancel() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}))

	check(q.Cancel(ctx, job.ID))
	fmt.Println(must(q.Get(ctx, job.ID)).State)
	fmt.Println(errors.Is(q.Cancel(ctx, job.ID), queue.ErrFinished))
	// Output:
	// cancelled
	// true
}

func ExampleQueue_At() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}))
	before := queue.AtSeq(must(q.Stats(ctx)).Seq)
	check(q.Cancel(ctx, job.ID))

	fmt.Println("then:", must(q.At(before).Get(ctx, job.ID)).State)
	fmt.Println("now:", must(q.Get(ctx, job.ID)).State)
	// Output:
	// then: queued
	// now: cancelled
}

func ExampleQueue_Events() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}))
	check(q.Cancel(ctx, job.ID))
	check(q.Retry(ctx, job.ID))

	// With queue.Follow, the loop would go on to wait for more.
	for event, err := range q.Events(ctx, 2) {
		check(err)
		fmt.Println(event.Seq, event.Kind, "job", event.Job)
	}
	// Output:
	// 2 cancelled job 1
	// 3 retried job 1
}

func ExampleQueue_Wait() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	double := queue.NewTask[int]("double")
	w := worker.New(q)
	worker.Handle(w, double, func(_ context.Context, job *worker.Job[int]) error {
		return job.SetResult(2 * job.Payload)
	})
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { check(w.Run(ctx)) })

	job := must(double.Enqueue(ctx, q, 21))
	job = must(q.Wait(ctx, job.ID))
	fmt.Println(job.State, string(job.Result))

	stop()
	running.Wait()
	// Output: succeeded 42
}

func ExamplePriority() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}))
	must(sendEmail.Enqueue(ctx, q, Email{To: "on-call@example.com"}, queue.Priority(10), queue.Header("incident", "7")))

	w := worker.New(q, worker.Concurrency(1))
	worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[Email]) error {
		fmt.Println(job.Payload.To, job.Headers)
		return nil
	})
	check(w.Drain(ctx))
	// Output:
	// on-call@example.com map[incident:7]
	// reader@example.com map[]
}

func ExampleTimeout() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx := context.Background()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}, queue.Timeout(time.Millisecond)))

	w := worker.New(q)
	worker.Handle(w, sendEmail, func(ctx context.Context, _ *worker.Job[Email]) error {
		<-ctx.Done()
		fmt.Println(context.Cause(ctx))
		return ctx.Err()
	})
	must(w.RunOnce(ctx))
	fmt.Println(must(q.Get(ctx, job.ID)).State)
	// Output:
	// the job timed out
	// retrying
}
