// Command cluster runs a whole cluster on this machine: three NATS servers and three
// of rewindq. It stops the leader halfway through some jobs, and they all get done.
//
// With -stay it then keeps the other two up, for you to try with the rewindq command.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var greet = queue.NewTask[string]("greet")

func main() {
	stay := flag.Bool("stay", false, "keep the cluster up until an interrupt")
	flag.Parse()
	if err := run(*stay); err != nil {
		log.Fatal(err)
	}
}

func run(stay bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "rewindq-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	fmt.Println("Starting three NATS servers, which take a few seconds to elect their leader")
	nats, stopNATS, err := localnats.Start(dir, 3)
	if err != nil {
		return err
	}
	defer stopNATS()
	token := rand.Text()
	var servers []*machine
	var urls []string
	for i := range 3 {
		m, startErr := startMachine(ctx, fmt.Sprint("server ", i+1), dir, nats, token)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, m.stop()) }()
		fmt.Println(m.name, "is at", m.url)
		servers = append(servers, m)
		urls = append(urls, m.url)
	}

	// This string is all that an application changes.
	q, err := queue.Open(strings.Join(urls, ","), queue.WithToken(token))
	if err != nil {
		return err
	}
	defer q.Close()
	if err := errors.Join(enqueue(ctx, q, "Ada", "Grace"), stopLeader(ctx, servers), enqueue(ctx, q, "Edsger", "Barbara"), drain(ctx, q)); err != nil {
		return err
	}
	if stay {
		fmt.Printf("\nexport REWINDQ_DB=%s REWINDQ_TOKEN=%s\nrewindq list\n", strings.Join(urls, ","), token)
		<-ctx.Done()
	}
	return nil
}

func enqueue(ctx context.Context, q *queue.Queue, names ...string) error {
	for _, name := range names {
		job, err := greet.Enqueue(ctx, q, name)
		if err != nil {
			return err
		}
		fmt.Println("enqueued job", job.ID)
	}
	return nil
}

// stopLeader waits for a leader, since there is none while NATS holds an election.
func stopLeader(ctx context.Context, servers []*machine) error {
	for ctx.Err() == nil {
		for _, m := range servers {
			if err := m.member.Err(); err != nil {
				return err
			}
			if m.member.Leads() {
				fmt.Println("stopping the leader,", m.name)
				return m.stop()
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ctx.Err()
}

func drain(ctx context.Context, q *queue.Queue) error {
	w := worker.New(q, worker.Concurrency(1))
	worker.Handle(w, greet, func(_ context.Context, job *worker.Job[string]) error {
		fmt.Printf("job %d: hello, %s\n", job.ID, job.Payload)
		return nil
	})
	return w.Drain(ctx)
}
