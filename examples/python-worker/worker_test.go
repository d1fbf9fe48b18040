//go:build unix

// Package pythonworker_test runs worker.py against a server.
package pythonworker_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

const (
	token = "s3cret"
	lease = 3 * time.Second
)

type payload struct {
	Name    string  `json:"name,omitzero"`
	Seconds float64 `json:"seconds,omitzero"`
}

// setUp serves a queue, and returns the command of a worker for it.
func setUp(t *testing.T, workerToken string) (*testqueue.Rig, *exec.Cmd) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the example needs python3")
	}
	t.Parallel()
	q := testqueue.New(t, testqueue.Lease(lease))
	host := httptest.NewServer(expect.Must(server.New(q.Queue, server.Token(token))))
	t.Cleanup(host.Close)
	python := exec.CommandContext(q.Ctx, "python3", "worker.py")
	python.Env = append(os.Environ(), "REWINDQ_DB="+host.URL, "REWINDQ_TOKEN="+workerToken, "no_proxy=127.0.0.1")
	return q, python
}

func TestOutcomes(t *testing.T) {
	q, python := setUp(t, token)
	defer child.Start(t, "the worker", python).Stop()

	endless := q.MustEnqueue("nap", payload{Seconds: 3600})
	expect.Eventually(t, "the job runs", func() bool { return q.MustGet(endless.ID).State == queue.Running })
	q.OK(q.Cancel(q.Ctx, endless.ID)) // The jobs below run only if this frees the worker.
	for _, c := range []struct {
		task    string
		payload payload
		timeout time.Duration
		cause   queue.Cause
		says    string
	}{
		{"greet", payload{Name: "Ada"}, 0, "", `"Hello, Ada"`},
		{"greet", payload{}, 0, queue.CauseError, "KeyError: 'name'"},
		{"nap", payload{Seconds: 3600}, 50 * time.Millisecond, queue.CauseTimeout, "told to stop"},
		{"typo", payload{}, 0, queue.CauseUnknownTask, "no handler"},
	} {
		id := q.MustEnqueue(c.task, c.payload, queue.MaxAttempts(1), queue.Timeout(c.timeout)).ID
		q.Advance(10 * time.Second) // A job of an unknown task first waits that long for its own worker.
		job := q.MustWait(id)
		ending := q.MustHistory(id)[2]
		if ending.Cause != c.cause || !strings.Contains(string(job.Result)+job.LastError, c.says) {
			t.Errorf("%s %+v ended with cause %q, result %s and error %q", c.task, c.payload, ending.Cause, job.Result, job.LastError)
		}
	}
}

func TestHeartbeatsKeepAJobThatOutlastsTheLeaseEvenAtAStop(t *testing.T) {
	q, python := setUp(t, token)
	id := q.MustEnqueue("nap", payload{Seconds: (lease + time.Second).Seconds()}).ID
	running := child.Start(t, "the worker", python)
	expect.Eventually(t, "the job runs", func() bool { return q.MustGet(id).State == queue.Running })
	running.Stop()
	if job := q.MustGet(id); job.State != queue.Succeeded || job.Attempts != 1 {
		t.Errorf("the job is %s after %d attempts: %s", job.State, job.Attempts, job.LastError)
	}
	expect.Equal(t, "the workers listed", len(q.MustWorkers()), 0)
}

func TestAWrongTokenEndsTheWorker(t *testing.T) {
	_, python := setUp(t, "wrong")
	said, err := python.CombinedOutput()
	expect.Says(t, err)
	expect.Contains(t, string(said), "unauthorized")
}
