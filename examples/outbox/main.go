// Outbox ties a job to an application's own SQL transaction: the job exists once
// if the transaction commits, and never if it does not.
//
//	go run ./examples/outbox [FOLDER]
//
// Each run places an order, relays the outbox and sends the receipts. Without a
// folder to keep its files in, it uses a temporary one.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		dir, err := os.MkdirTemp("", "outbox")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		args = []string{dir}
	}
	db, err := openShop(ctx, filepath.Join(args[0], "shop.sqlite"))
	if err != nil {
		return err
	}
	defer db.Close()
	q, err := queue.Open(filepath.Join(args[0], "rewindq.db"))
	if err != nil {
		return err
	}
	defer q.Close()

	if err := placeOrder(ctx, db, "reader@example.com"); err != nil {
		return err
	}
	// A server would relay at its start, after each order, and on a timer in case that fails.
	if err := relay(ctx, db, q); err != nil {
		return err
	}
	w := worker.New(q)
	worker.Handle(w, sendReceipt, func(_ context.Context, job *worker.Job[Receipt]) error {
		fmt.Printf("job %d: receipt for order %d sent to %s\n", job.ID, job.Payload.Order, job.Payload.To)
		return nil
	})
	return w.Drain(ctx)
}
