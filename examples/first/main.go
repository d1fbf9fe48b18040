// First is the smallest useful program: it enqueues a job, and works until interrupted.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// Email is the payload of a job.
type Email struct {
	To string `json:"to"`
}

var sendEmail = queue.NewTask[Email]("send_email", queue.MaxAttempts(10))

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	q, err := queue.Open("rewindq.db")
	if err != nil {
		return err
	}
	defer q.Close()
	if _, err := sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}); err != nil {
		return err
	}
	w := worker.New(q)
	worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[Email]) error {
		fmt.Println("sending to", job.Payload.To)
		return nil
	})
	return w.Run(ctx)
}
