// Command projection keeps its own table of a queue's events: how the jobs of each
// task have ended. It stores the table in a file, and resumes from there.
//
//	go run ./examples/projection rewindq.db outcomes.json
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: projection QUEUE FILE")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, queuePath, file string, out io.Writer) error {
	q, err := queue.Open(queuePath, queue.ReadOnly())
	if err != nil {
		return err
	}
	defer q.Close()
	info, err := q.Info(ctx)
	if err != nil {
		return err
	}
	table, err := load(file, info.ID)
	if err != nil {
		return err
	}
	// With queue.Follow(), the loop would wait for more; it would then save as it goes.
	for event, err := range q.Events(ctx, table.Seq+1) {
		if errors.Is(err, queue.ErrPruned) {
			return fmt.Errorf("%s has fallen behind the queue's pruning: %w", file, err)
		}
		if err != nil {
			return err
		}
		table.apply(event)
	}
	for _, task := range slices.Sorted(maps.Keys(table.Tasks)) {
		ended := table.Tasks[task]
		fmt.Fprintf(out, "%s: %d succeeded, %d died\n", task, ended[queue.EventSucceeded], ended[queue.EventDead])
	}
	return table.save(file)
}
