package worker_test

import (
	"context"
	"fmt"

	"github.com/rewindq/rewindq/worker"
)

func ExampleOnOutcome() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q, worker.OnOutcome(func(o worker.Outcome) {
		fmt.Printf("job %d %s in attempt %d of %d: %s\n", o.JobID, o.Kind, o.Attempt, o.MaxAttempts, o.Cause)
	}))
	worker.Handle(w, greet, func(context.Context, *worker.Job[string]) error { panic("no greeting") })
	check(w.Drain(context.Background()))
	// Output: job 1 failed in attempt 1 of 3: panic
}
