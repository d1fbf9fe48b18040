//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/presence"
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
	if _, err := task.Enqueue(context.Background(), q, json.RawMessage(`{}`)); err != nil {
		return err
	}
	w := worker.New(q)
	worker.Handle(w, task, NewRunner().Handler(command))
	return w.Run(context.Background())
}

// A doomedWorker is a process that is running a pipeline with a grandchild.
type doomedWorker struct {
	*exec.Cmd
	queuePath, id string
	commands      []int
}

func startDoomedWorker(t *testing.T) *doomedWorker {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pids := newPidFile(t)
	deaf := pids.sleeper(`trap "" TERM HUP`)
	w := &doomedWorker{queuePath: filepath.Join(t.TempDir(), "rewindq.db")}
	w.Cmd = &exec.Cmd{
		Path: program, Args: []string{workerProgram, w.queuePath, deaf + " | (" + deaf + " & " + deaf + ")"}, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := w.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = w.Process.Kill(), w.Wait() })
	w.commands = pids.await(t, 3)
	w.id = presence.List(w.queuePath)[0]
	return w
}

// guardianOtherThan waits for the worker to have a guardian that is not the given process.
func (w *doomedWorker) guardianOtherThan(t *testing.T, old int) (pid int) {
	eventually(t, "a guardian runs", func() bool {
		out, _ := exec.Command("pgrep", "-P", strconv.Itoa(w.Process.Pid), "-f", "^"+guardianName).Output()
		pid, _ = strconv.Atoi(strings.TrimSpace(string(out)))
		return pid != 0 && pid != old
	})
	return pid
}

// kill signals the worker's whole group, as a terminal or a supervisor might.
func (w *doomedWorker) kill(t *testing.T) {
	send(t, -w.Process.Pid, syscall.SIGKILL)
	if _, killed := errors.AsType[*exec.ExitError](w.Wait()); !killed {
		t.Fatal("the worker was not killed")
	}
}

func (w *doomedWorker) requireCommandsDieBeforeItsLockIsFree(t *testing.T) {
	t.Helper()
	began := time.Now()
	eventually(t, "the lock is free", func() bool { return presence.Probe(w.queuePath, w.id) == presence.Dead })
	if took := time.Since(began); took > time.Second {
		t.Errorf("freeing the lock took %s", took)
	}
	requireGone(t, w.commands)
}

func send(t *testing.T, pid int, s syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, s); err != nil {
		t.Fatal(err)
	}
}

func TestKilledWorkerTakesItsCommandsAlong(t *testing.T) {
	w := startDoomedWorker(t)
	w.kill(t)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestKilledWorkerCountsAsAliveUntilItsGuardianHasActed(t *testing.T) {
	w := startDoomedWorker(t)
	guardian := w.guardianOtherThan(t, 0)
	send(t, guardian, syscall.SIGSTOP)
	w.kill(t)
	if presence.Probe(w.queuePath, w.id) != presence.Alive {
		t.Errorf("the lock is free while %v run", living(t, w.commands...))
	}
	send(t, guardian, syscall.SIGCONT)
	w.requireCommandsDieBeforeItsLockIsFree(t)
}

func TestKilledGuardianIsReplaced(t *testing.T) {
	w := startDoomedWorker(t)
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
	outlet, inlet, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer outlet.Close()
	inlet.Close()
	shell := exec.Command(shellPath, "-c", gate+"echo started")
	shell.ExtraFiles = []*os.File{outlet}
	if out, err := shell.CombinedOutput(); err == nil || len(out) > 0 {
		t.Errorf("the shell printed %q and ended with %v", out, err)
	}
}

func TestZombiesDoNotKeepAGroupAlive(t *testing.T) {
	unreaped := exec.Command(shellPath, "-c", "exit")
	unreaped.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := unreaped.Start(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	awaitEnd(ctx, group(unreaped.Process.Pid))
	if err := errors.Join(ctx.Err(), unreaped.Wait()); err != nil {
		t.Error(err)
	}
}
