//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const workerProgram = "test-worker"

func TestMain(m *testing.M) {
	if os.Args[0] == workerProgram {
		log.Fatal(workUntilKilled(os.Args[1], os.Args[2]))
	}
	m.Run()
}

func workUntilKilled(path, command string) error {
	q, err := queue.Open(path)
	if err != nil {
		return err
	}
	if _, err := task.Enqueue(context.Background(), q, json.RawMessage(`{}`), queue.Backoff(0, 0)); err != nil {
		return err
	}
	w := worker.New(q)
	worker.Handle(w, task, NewRunner().Handler(command))
	return w.Run(context.Background())
}

// A workerProcess is a worker in a process of its own, with one job.
type workerProcess struct {
	*child.Process
	cmd           *exec.Cmd
	queuePath, id string
	commands      []int
}

func newWorkerProcess(t *testing.T, command string) *workerProcess {
	w := &workerProcess{queuePath: filepath.Join(t.TempDir(), "rewindq.db")}
	w.cmd = &exec.Cmd{
		Path: expect.Must(os.Executable()), Args: []string{workerProgram, w.queuePath, command},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	return w
}

func (w *workerProcess) start(t *testing.T) { w.Process = child.Start(t, "the worker", w.cmd) }

func startWorkerProcess(t *testing.T, command string) *workerProcess {
	w := newWorkerProcess(t, command)
	w.start(t)
	return w
}

func (w *workerProcess) awaitCommands(t *testing.T, pids pidFile, n int) {
	w.commands = pids.await(t, n)
	w.id = presence.List(w.queuePath)[0]
}

// startWorkerWithPipeline returns a worker that is running a pipeline with a grandchild.
func startWorkerWithPipeline(t *testing.T) *workerProcess {
	pids := newPidFile(t)
	sleeper := pids.sleeper(`trap "" TERM HUP`)
	w := startWorkerProcess(t, sleeper+" | ("+sleeper+" & "+sleeper+")")
	w.awaitCommands(t, pids, 3)
	return w
}

// guardianOtherThan waits for the worker to have a guardian that is not the given process.
func (w *workerProcess) guardianOtherThan(t *testing.T, old int) (pid int) {
	eventually(t, "a guardian runs", func() bool {
		out, _ := exec.Command("pgrep", "-P", strconv.Itoa(w.Pid()), "-f", "^"+guardianName).Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(out)))
		return pid != 0 && pid != old
	})
	return pid
}

// kill signals the worker's whole group, as a terminal or a supervisor might.
func (w *workerProcess) kill(t *testing.T) {
	send(t, -w.Pid(), syscall.SIGKILL)
	expect.Equal(t, "the exit status of a killed worker", w.AwaitExit(), -1)
}

func (w *workerProcess) requireCommandsDieBeforeItsLockIsFree(t *testing.T) {
	t.Helper()
	eventually(t, "the lock is free", func() bool { return w.presence() == presence.Dead })
	requireGone(t, w.commands)
}

func send(t *testing.T, pid int, s syscall.Signal) {
	t.Helper()
	expect.OK(t, syscall.Kill(pid, s))
}

func TestKilledWorkerTakesItsCommandsAlong(t *testing.T) {
	w := startWorkerWithPipeline(t)
	w.kill(t)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestKilledWorkerCountsAsAliveUntilItsGuardianHasActed(t *testing.T) {
	w := startWorkerWithPipeline(t)
	guardian := w.guardianOtherThan(t, 0)
	send(t, guardian, syscall.SIGSTOP)
	w.kill(t)
	expect.Equal(t, "the worker's lock while its commands run", w.presence(), presence.Alive)
	send(t, guardian, syscall.SIGCONT)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestKilledGuardianIsReplaced(t *testing.T) {
	w := startWorkerWithPipeline(t)
	first := w.guardianOtherThan(t, 0)
	send(t, first, syscall.SIGKILL)
	w.guardianOtherThan(t, first)
	if alive := living(t, w.commands...); len(alive) != len(w.commands) {
		t.Errorf("of the commands %v, only %v outlived the first guardian", w.commands, alive)
	}
	w.kill(t)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestCommandNeverStartsIfItsWorkerDiesBeforeOpeningTheGate(t *testing.T) {
	reader, writer, err := os.Pipe()
	expect.OK(t, err)
	defer reader.Close()
	writer.Close()
	shell := exec.Command(shellPath, "-c", gate+"echo started")
	shell.ExtraFiles = []*os.File{reader}
	if out, err := shell.CombinedOutput(); err == nil || len(out) > 0 {
		t.Errorf("the shell printed %q and ended with %v", out, err)
	}
}

func TestBackgroundChildMayWriteAfterItsJobAndItsWorkerHaveEnded(t *testing.T) {
	t.Parallel()
	pids, resume := newPidFile(t), filepath.Join(t.TempDir(), "resume")
	w := startWorkerProcess(t, "(until [ -e "+resume+" ]; do sleep 0.01; done; seq 100000 && seq 100000 >&2 && echo $$ >"+string(pids)+") &")
	eventually(t, "the job has succeeded", func() bool {
		if len(presence.List(w.queuePath)) == 0 {
			return false
		}
		q, err := queue.Open(w.queuePath, queue.ReadOnly())
		expect.OK(t, err)
		defer q.Close()
		job, _ := q.Get(t.Context(), 1)
		return job.State == queue.Succeeded
	})
	w.kill(t)
	expect.OK(t, os.WriteFile(resume, nil, 0o600))
	pids.await(t, 1)
}

func (w *workerProcess) presence() presence.Status {
	status, _ := presence.Probe(w.queuePath, w.id)
	return status
}
