package worker_test

import (
	"context"
	"fmt"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func ExampleWorker_Rerun() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q)
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		fmt.Printf("attempt %d, rerun: %t\n", job.Attempt, job.IsRerun) // A breakpoint goes here.
		return worker.Permanent(fmt.Errorf("nobody is called %s", job.Payload))
	})
	dead := drainAndGet(w, q)

	fmt.Println(w.Rerun(context.Background(), dead.ID))
	// Output:
	// attempt 1, rerun: false
	// attempt 1, rerun: true
	// job 1: nobody is called Ada
}

func ExampleJob_Logger() {
	q, cleanup := openExampleQueue()
	defer cleanup()
	w := worker.New(q)
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		job.Logger().Info("greeting", "name", job.Payload)
		job.Progress(1, 1)
		return nil
	})

	history, err := q.History(context.Background(), drainAndGet(w, q).ID)
	check(err)
	for _, change := range history {
		switch change.Note {
		case queue.NoteLog:
			fmt.Println(change.Text)
		case queue.NoteProgress:
			fmt.Println(change.Done, "of", change.Total)
		}
	}
	// Output:
	// greeting name=Ada
	// 1 of 1
}
