package conformance_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const partEnv = "REWINDQ_TEST_PART"

// parts are what a child process can do to the queue that its argument names.
var parts = map[string]func(address string) error{"steps": dieInSecondStep, "retry": dieInBulkRetry}

func init() {
	if part := parts[os.Getenv(partEnv)]; part != nil {
		log.Fatal(part(os.Args[1]))
	}
}

func atEpoch(c *backend.Config) { c.Clock = clockwork.NewFakeClockAt(epoch) }

// briefLease spares a test the full wait for a killed worker that was remote.
func briefLease(c *backend.Config) { c.Lease = 4 * time.Second }

func awaitKill() {
	fmt.Println("ready")
	log.Fatal(io.Copy(io.Discard, os.Stdin)) // It ends only if the test has died.
}

func dieInSecondStep(address string) error {
	q, err := queue.Open(address, atEpoch)
	if err != nil {
		return err
	}
	w := worker.New(q)
	handle(w, "task", twoSteps(func(step string) (string, error) {
		if step == "ship" {
			awaitKill()
		}
		return "child", nil
	}))
	return errorOf(w.RunOnce(context.Background()))
}

func dieInBulkRetry(address string) error {
	q, err := queue.Open(address, atEpoch, func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error {
			defer awaitKill()
			return commit()
		})
	})
	if err != nil {
		return err
	}
	return errorOf(q.RetryAll(context.Background(), queue.Filter{}))
}

// killDuring has a child process take the rig's place and play a part. It is killed
// once it is ready or, if atCommit is set, once the rig's host has committed for it.
func (q *rig) killDuring(part string, atCommit bool) {
	q.t.Helper()
	q.ok(q.Close())
	defer q.connect()
	ctx, kill := context.WithCancel(q.ctx)
	defer kill()
	child := exec.CommandContext(ctx, os.Args[0], q.address)
	child.Env, child.Stderr = append(os.Environ(), partEnv+"="+part), q.t.Output()
	q.ok(errorOf(child.StdinPipe()))
	stdout, err := child.StdoutPipe()
	q.ok(err)
	ended := make(chan struct{})
	defer close(ended)
	if atCommit {
		defer q.fault.Store(nil)
		q.wrapNextCommit(func(commit func() error) error {
			defer func() { kill(); <-ended }()
			return commit()
		})
	}
	q.ok(child.Start())
	_, _ = bufio.NewReader(stdout).ReadString('\n') // The caller checks how far it came.
	kill()
	_ = child.Wait() // It reports the kill.
}
