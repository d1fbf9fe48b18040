//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func TestCancelEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	pids := newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := start(ctx, newRunner(t), pids.sleeper("")+" | ("+pids.sleeper("")+" & wait)")
	started := pids.await(t, 2)
	if err := syscall.Kill(started[0], syscall.SIGSTOP); err != nil {
		t.Error(err)
	}
	cancelled := time.Now()
	cancel()
	if err := <-done; err == nil || time.Since(cancelled) >= KillDelay {
		t.Errorf("the handler returned %v after %s; want an error before KILL is due", err, time.Since(cancelled))
	}
	requireGone(t, started)
}

func TestChildThatIgnoresTermIsKilledAfterTheDelay(t *testing.T) {
	t.Parallel()
	pids := newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := start(ctx, newRunner(t), pids.sleeper(`trap "" TERM`)+" & wait")
	started := pids.await(t, 1)
	cancelled := time.Now()
	cancel()
	if err := <-done; err == nil || time.Since(cancelled) < KillDelay {
		t.Errorf("the handler returned %v after %s; want an error once KILL is due", err, time.Since(cancelled))
	}
	requireGone(t, started)
}

func TestChildMayCleanUpAfterItsShellHasDied(t *testing.T) {
	t.Parallel()
	pids, cleaned := newPidFile(t), filepath.Join(t.TempDir(), "cleaned")
	ctx, cancel := context.WithCancel(t.Context())
	done := start(ctx, newRunner(t),
		`(trap "sleep 0.1; : >`+cleaned+`; exit" TERM; echo $$ >`+string(pids)+`; while :; do sleep 0.01 & wait; done) & wait`)
	pids.await(t, 1)
	cancel()
	if <-done == nil {
		t.Error("a cancelled command succeeded")
	}
	if _, err := os.Stat(cleaned); err != nil {
		t.Error(err)
	}
}

func TestStatusOfAStoppedCommandDoesNotCount(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"0", "65"} {
		pids := newPidFile(t)
		q := queuetest.New(t, queue.WithLogger(slog.New(slog.DiscardHandler)))
		w := worker.New(q.Queue, worker.Grace(0), worker.StopTimeout(time.Minute))
		command := "trap 'exit " + status + "' TERM; " + pids.sleeper("") + " & wait"
		worker.Handle(w, task, newRunner(t).Handler(command))
		job, err := task.Enqueue(t.Context(), q.Queue, json.RawMessage(`{}`))
		expect.OK(t, err)
		ctx, shutDown := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() { done <- w.Run(ctx) }()
		pids.await(t, 1)
		shutDown()
		expect.OK(t, <-done)
		job, err = q.Get(t.Context(), job.ID)
		if err != nil || job.State != queue.Queued || job.Attempts != 0 {
			t.Errorf("exit %s: the job is %s with %d attempts (%v); want it released", status, job.State, job.Attempts, err)
		}

		for i, cause := range []error{worker.ErrTimeout, context.Canceled} {
			ctx, cancel := context.WithCancelCause(t.Context())
			done := start(ctx, newRunner(t), command)
			pids.await(t, 2+i)
			cancel(cause)
			if <-done == nil {
				t.Errorf("exit %s after %q succeeded", status, cause)
			}
		}
	}
}

func TestFailedAttemptLeavesNoChildren(t *testing.T) {
	t.Parallel()
	pids := newPidFile(t)
	if err := <-start(t.Context(), newRunner(t), pids.sleeper("")+" & "+pids.untilListed()+"; exit 1"); err == nil {
		t.Error("the attempt succeeded")
	}
	requireGone(t, pids.await(t, 1))
}

func TestOnlySignalsReleaseAJobDuringShutdown(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	r.Stopping()
	for command, want := range map[string]bool{
		"kill $$": true, "kill -9 $$": true, "exit 143": true, "exit 130": true, "exit 129": true,
		"exit 1": false, "exit 65": false, "exit 0": false,
	} {
		if err := <-start(t.Context(), r, command); errors.Is(err, worker.ErrShutdown) != want {
			t.Errorf("%s: got %v; want released to be %t", command, err, want)
		}
	}
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, worker.ErrTimeout)
	defer cancel()
	if err := <-start(ctx, r, "sleep 60"); err == nil || errors.Is(err, worker.ErrShutdown) {
		t.Errorf("a timeout during shutdown gave %v; want a failure", err)
	}
}

func TestTermMayReachTheCommandBeforeTheWorker(t *testing.T) {
	t.Parallel()
	r, pids := newRunner(t), newPidFile(t)
	done := start(t.Context(), r, "exec "+pids.sleeper(""))
	expect.OK(t, syscall.Kill(pids.await(t, 1)[0], syscall.SIGTERM))
	time.AfterFunc(shutdownLag/10, r.Stopping)
	expect.Fails(t, <-done, worker.ErrShutdown)
}

func TestCloseKillsWhatStillRunsAndRefusesMore(t *testing.T) {
	t.Parallel()
	r, pids := newRunner(t), newPidFile(t)
	done := start(t.Context(), r, pids.sleeper("")+" | cat")
	started := pids.await(t, 1)
	r.Close()
	requireGone(t, started)
	if err := <-done; err == nil {
		t.Error("the killed command succeeded")
	}
	expect.Fails(t, <-start(t.Context(), r, "true"), errClosed)
}

func limitOpenFiles(t *testing.T, n uint64) {
	var old syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &old)
	if err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: n, Max: old.Max})
	}
	expect.OK(t, err)
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &old) })
}

func TestThousandCommandsStartAndStopTogether(t *testing.T) {
	const commands = 1000
	limitOpenFiles(t, 2*commands+250)
	r, pids := newRunner(t), newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	var handlers []<-chan error
	for range commands {
		handlers = append(handlers, start(ctx, r, "echo $$ >>"+string(pids)+"; exec sleep 60"))
	}
	started := pids.await(t, commands)
	cancel()
	for _, done := range handlers {
		if <-done == nil {
			t.Error("a cancelled command succeeded")
		}
	}
	requireGone(t, started)
}
