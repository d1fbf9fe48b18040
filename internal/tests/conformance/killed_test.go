package conformance_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const victimEnv = "REWINDQ_TEST_VICTIM_OF"

func TestMain(m *testing.M) {
	if address := os.Getenv(victimEnv); address != "" {
		log.Fatal(beVictim(address))
	}
	runInModes(m)
}

// beVictim starts one job, cancels it if its payload is true, says so, and waits to be killed.
func beVictim(address string) error {
	q, err := queue.Open(address)
	if err != nil {
		return err
	}
	w := worker.New(q)
	worker.Handle(w, queue.NewTask[bool]("task"), func(_ context.Context, job *worker.Job[bool]) error {
		if job.Payload {
			if err := q.Cancel(context.Background(), job.ID); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Println("ready")
		log.Fatal(io.Copy(io.Discard, os.Stdin)) // It ends only if the test has died.
		return nil
	})
	return errorOf(w.RunOnce(context.Background()))
}

// killDuringJob has a child process take the rig's place, and kills it in the middle of a job.
func (q *rig) killDuringJob() {
	q.t.Helper()
	q.ok(q.Close())
	defer q.connect()
	victim := exec.CommandContext(q.ctx, os.Args[0])
	victim.Env, victim.Stderr = append(os.Environ(), victimEnv+"="+q.address), q.t.Output()
	q.ok(errorOf(victim.StdinPipe()))
	stdout, err := victim.StdoutPipe()
	q.ok(err)
	q.ok(victim.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	q.ok(victim.Process.Kill())
	_ = victim.Wait() // It reports the kill.
	equal(q.t, "the child's last words", line, "ready\n")
}

func TestAKilledWorkersJobIsLostAndRunsAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", false)
		q.killDuringJob()
		q.start(q.workerFor("task", succeed))
		equal(t, "attempts", q.wait(1).Attempts, 2)
		q.expectStory(1, "enqueued claimed failed:lost retried claimed succeeded")
	}, briefLease)
}

func TestAJobCancelledJustBeforeAKillStaysCancelled(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", true)
		q.killDuringJob()
		q.awaitWorkers(0)
		equal(t, "a job ran", q.runOnce(q.workerFor("task", succeed)), false)
		q.expectStory(1, "enqueued claimed cancelled")
	}, briefLease)
}
