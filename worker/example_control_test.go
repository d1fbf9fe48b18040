package worker_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func ExampleStep() {
	q, cleanup := openExampleQueue()
	defer cleanup()

	w := worker.New(q)
	worker.Handle(w, greet, func(ctx context.Context, job *worker.Job[string]) error {
		card, err := worker.Step(ctx, job, "print", func() (int, error) {
			fmt.Println("printing a card for", job.Payload)
			return 42, nil
		})
		if err != nil {
			return err
		}
		if job.Attempt == 1 {
			return worker.RetryAfter(0, errors.New("the post office is closed"))
		}
		fmt.Println("attempt", job.Attempt, "posts card", card)
		return nil
	})
	check(w.Drain(context.Background()))
	// Output:
	// printing a card for Ada
	// attempt 2 posts card 42
}

func ExampleParentResults() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	ctx, gather := context.Background(), queue.NewTask[struct{}]("gather")
	second, err := greet.Enqueue(ctx, q, "Bob")
	check(err)
	_, err = gather.Enqueue(ctx, q, struct{}{}, queue.After(1, second.ID))
	check(err)

	w := worker.New(q)
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		return job.SetResult("Hello, " + job.Payload)
	})
	worker.Handle(w, gather, func(ctx context.Context, job *worker.Job[struct{}]) error {
		greetings, err := worker.ParentResults[string](ctx, job)
		fmt.Printf("%q\n", greetings)
		return err
	})
	check(w.Drain(ctx))
	// Output: ["Hello, Ada" "Hello, Bob"]
}
