//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

var task = queue.NewTask[json.RawMessage]("script")

func newRunner(t testing.TB) *Runner {
	r := NewRunner()
	t.Cleanup(r.Close)
	return r
}

// runJob returns a job as one attempt of command leaves it.
func runJob(t *testing.T, command, payload string) queue.Job {
	t.Helper()
	return queuetest.Run(t, task, newRunner(t).Handler(command), json.RawMessage(payload))
}

// start runs command without a worker, and delivers the handler's error.
func start(ctx context.Context, r *Runner, command string) <-chan error {
	done := make(chan error, 1)
	go func() { done <- r.Handler(command)(ctx, &worker.Job[json.RawMessage]{}) }()
	return done
}

// eventually gives up well before a sleeper would end by itself.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	expect.Within(t, 20*time.Second, what, holds)
}

// A pidFile is where commands list their processes.
type pidFile string

func newPidFile(t *testing.T) pidFile { return pidFile(filepath.Join(t.TempDir(), "pids")) }

// sleeper is a command for a process that runs setup, lists itself and sleeps.
func (f pidFile) sleeper(setup string) string {
	return "sh -c '" + setup + "\necho $$ >>" + string(f) + "; exec sleep 60'"
}

// untilListed is a command that waits for a sleeper.
func (f pidFile) untilListed() string {
	return "until [ -s " + string(f) + " ]; do sleep 0.01; done"
}

func (f pidFile) await(t *testing.T, n int) (pids []int) {
	t.Helper()
	var words []string
	eventually(t, "the processes have started", func() bool {
		text, _ := os.ReadFile(string(f))
		words = strings.Fields(string(text))
		return len(words) >= n
	})
	for _, word := range words {
		pid, err := strconv.Atoi(word)
		expect.OK(t, err)
		pids = append(pids, pid)
	}
	return pids
}

// living asks ps, so that the code under test is not its own judge.
func living(t *testing.T, pids ...int) (alive []string) {
	t.Helper()
	list := []string{strconv.Itoa(os.Getpid())} // ps fails if it finds nobody.
	for _, pid := range pids {
		list = append(list, strconv.Itoa(pid))
	}
	out, err := exec.Command("ps", "-o", "pid=", "-o", "stat=", "-p", strings.Join(list, ",")).Output()
	expect.OK(t, err)
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); fields[0] != list[0] && fields[1][0] != 'Z' {
			alive = append(alive, fields[0])
		}
	}
	return alive
}

func requireGone(t *testing.T, pids []int) {
	t.Helper()
	if alive := living(t, pids...); len(alive) > 0 {
		t.Fatalf("processes %v are still running", alive)
	}
}
