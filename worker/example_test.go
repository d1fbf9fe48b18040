package worker_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var greet = queue.NewTask[string]("greet")

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// openExampleQueue returns a queue that holds one job, whose id is 1.
func openExampleQueue() (_ *queue.Queue, cleanup func()) {
	dir, err := os.MkdirTemp("", "rewindq")
	check(err)
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"), queue.WithLogger(nil))
	check(err)
	_, err = greet.Enqueue(context.Background(), q, "Ada")
	check(err)
	return q, func() { check(errors.Join(q.Close(), os.RemoveAll(dir))) }
}

// drainAndGet runs what is due, and returns the example's job.
func drainAndGet(w *worker.Worker, q *queue.Queue) queue.Job {
	check(w.Drain(context.Background()))
	job, err := q.Get(context.Background(), 1)
	check(err)
	return job
}

func ExampleWorker_Run() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q, worker.Concurrency(4))
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		return job.SetResult("Hello, " + job.Payload)
	})

	ctx, stop := context.WithCancel(context.Background()) // A program would use signal.NotifyContext.
	go func() {
		defer stop()
		job, err := q.Wait(ctx, 1)
		check(err)
		fmt.Println(job.State, string(job.Result))
	}()
	check(w.Run(ctx))
	// Output: succeeded "Hello, Ada"
}

func ExampleUse() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	trace := func(next worker.Handler) worker.Handler {
		return func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
			err := next(ctx, job)
			fmt.Printf("%s(%s), attempt %d: %v\n", job.Task, job.Payload, job.Attempt, err)
			return err
		}
	}
	w := worker.New(q, worker.Use(trace))
	worker.Handle(w, greet, func(context.Context, *worker.Job[string]) error { return errors.New("nobody home") })

	check(w.Drain(context.Background()))
	// Output: greet("Ada"), attempt 1: nobody home
}

func ExamplePermanent() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q)
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		return worker.Permanent(fmt.Errorf("no user is called %s", job.Payload))
	})

	job := drainAndGet(w, q)
	fmt.Printf("%s after %d of %d attempts: %s\n", job.State, job.Attempts, job.MaxAttempts, job.LastError)
	// Output: dead after 1 of 3 attempts: no user is called Ada
}

func ExampleRetryAfter() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q)
	worker.Handle(w, greet, func(context.Context, *worker.Job[string]) error {
		return worker.RetryAfter(90*time.Second, errors.New("429 Too Many Requests"))
	})

	job := drainAndGet(w, q)
	fmt.Println(job.State, "in", job.RunAt.Sub(job.UpdatedAt), "with attempts used:", job.Attempts)
	// Output: retrying in 1m30s with attempts used: 1
}

func ExampleSnooze() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q)
	worker.Handle(w, greet, func(context.Context, *worker.Job[string]) error { return worker.Snooze(time.Hour) })

	job := drainAndGet(w, q)
	fmt.Println(job.State, "for", job.RunAt.Sub(job.UpdatedAt), "with attempts used:", job.Attempts)
	// Output: queued for 1h0m0s with attempts used: 0
}
