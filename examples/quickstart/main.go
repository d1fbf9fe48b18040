// Quickstart runs three jobs, one of which fails and is retried, and prints what
// happened to that one.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// Email is the payload of a job.
type Email struct {
	To string `json:"to"`
}

var sendEmail = queue.NewTask[Email]("send_email", queue.Backoff(500*time.Millisecond, time.Minute))

func send(_ context.Context, job *worker.Job[Email]) error {
	if job.Payload.To == "billing@example.com" && job.Attempt == 1 {
		fmt.Printf("job %d: could not reach %s\n", job.ID, job.Payload.To)
		return errors.New("smtp: connection refused")
	}
	fmt.Printf("job %d: sent to %s\n", job.ID, job.Payload.To)
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "rewindq-quickstart-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"), queue.WithLogger(nil))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()

	jobs, err := sendEmail.EnqueueMany(ctx, q, []Email{{"reader@example.com"}, {"billing@example.com"}, {"support@example.com"}})
	if err != nil {
		return err
	}
	if err := workUntilFinished(ctx, q, jobs); err != nil {
		return err
	}
	return printReplay(ctx, q, jobs[1].ID)
}

func workUntilFinished(ctx context.Context, q *queue.Queue, jobs []queue.Job) error {
	w := worker.New(q, worker.Name("quickstart"), worker.Concurrency(1))
	worker.Handle(w, sendEmail, send)
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		for _, job := range jobs {
			if _, err := q.Wait(ctx, job.ID); err != nil {
				return
			}
		}
	}()
	return w.Run(ctx)
}

func printReplay(ctx context.Context, q *queue.Queue, id int64) error {
	history, err := q.History(ctx, id)
	if err != nil {
		return err
	}
	fmt.Printf("\nReplay of job %d:\n", id)
	for _, change := range history {
		var detail string
		switch change.Kind {
		case queue.EventEnqueued:
			detail = string(change.Payload)
		case queue.EventClaimed:
			detail = fmt.Sprintf("attempt %d on worker %s", change.Attempt, change.Worker)
		case queue.EventFailed:
			detail = change.Error
		case queue.EventRetried:
			detail = fmt.Sprintf("due again in %s", change.RunAt.Sub(change.Time).Round(time.Millisecond))
		default:
			detail = fmt.Sprintf("after %d attempts", change.Job.Attempts)
		}
		fmt.Printf("  %s  %-9s  → %-9s  %s\n", change.Time.Local().Format("15:04:05.000"), change.Kind, change.Job.State, detail)
	}
	return nil
}
