package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// A job outlives the server that took it. Each server would have a machine of its own.
func ExampleJoin() {
	ctx := context.Background()
	dir, natsURL, cleanup := startExampleNATS()
	defer cleanup()
	config := cluster.Config{NATS: natsURL, Replicas: 1} // Keep the default of 3 on a NATS cluster.

	first, err := cluster.Join(ctx, filepath.Join(dir, "first.db"), config, queue.WithLogger(nil))
	if err != nil {
		log.Panic(err)
	}
	second, err := cluster.Join(ctx, filepath.Join(dir, "second.db"), config, queue.WithLogger(nil))
	if err != nil {
		log.Panic(err)
	}
	defer second.Queue().Close()

	job, err := queue.NewTask[string]("greet").Enqueue(ctx, first.Queue(), "Ada")
	fmt.Println(job.ID, err, first.Queue().Close())

	job, err = second.Queue().Get(ctx, job.ID)
	fmt.Println(job.State, string(job.Payload), err, second.Leads())
	// Output:
	// 1 <nil> <nil>
	// queued "Ada" <nil> true
}

func startExampleNATS() (dir, url string, cleanup func()) {
	dir = expect.Must(os.MkdirTemp("", "rewindq-example-"))
	url, stop, err := localnats.Start(dir, 1)
	expect.Must(0, err)
	return dir, url, func() {
		stop()
		expect.Must(0, os.RemoveAll(dir))
	}
}
