// Package shell runs jobs as shell commands.
//
// A command gets its payload on stdin and its job's identity in the environment,
// so job data never enters a command line. It does not outlive its worker, and
// nothing that a failed attempt started is left to overlap the retry.
package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/worker"
)

// KillDelay is how long a command has between TERM and KILL. Give the worker a
// [worker.StopTimeout] that is longer.
const KillDelay = 2 * time.Second

// maxStarting bounds the commands that are being started. Each needs several
// files for that moment, and a burst of thousands would run out of them.
const maxStarting = 16

var errClosed = errors.New("the runner is closed")

var reapOrphansOnce sync.Once

// A Runner runs the commands of one worker. It is safe for concurrent use.
type Runner struct {
	launcher     launcher
	starting     chan struct{}   // a semaphore
	stopping     context.Context // ends when the worker begins to shut down
	markStopping func()
}

// NewRunner returns a Runner, which starts no process before its first job.
// In process 1 of a container, it also starts reaping every child that is not a command.
func NewRunner() *Runner {
	// Waiting for a process takes a thread, and past the limit Go would crash.
	const defaultMaxThreads = 10_000
	debug.SetMaxThreads(defaultMaxThreads + backend.MaxConcurrency)
	files.SweepDrafts(os.TempDir()) // A worker that was killed leaves its jobs' files of parents.
	reapOrphansOnce.Do(startReapingOrphans)
	r := &Runner{starting: make(chan struct{}, maxStarting)}
	r.stopping, r.markStopping = context.WithCancel(context.Background())
	return r
}

// Handler returns a handler that runs command in the shell.
//
// Exit status 0 succeeds, with stdout as the result; 65 is [worker.Permanent]; any
// other fails, with the end of stderr. Each line of stderr goes to the job's log.
// A cancelled context stops the command and all that it started, and the handler
// fails once they are gone, whatever the command's status.
func (r *Runner) Handler(command string) func(context.Context, *worker.Job[json.RawMessage]) error {
	inherited := inheritedEnvironment()
	return func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
		environment := jobEnvironment(inherited, job)
		if len(job.ParentIDs) > 0 {
			parents, err := parentsFile(ctx, job)
			if err != nil {
				return fmt.Errorf("store the results of its parents: %w", err)
			}
			defer parents.Discard()
			environment = append(environment, parentsVariable+"="+parents.Path)
		}
		stdout, stderr := &resultWriter{}, &stderrWriter{logLine: func(line string) { job.Logger().Info(line) }}
		end, err := r.run(ctx, invocation{
			command: command, environment: environment, stdin: job.Payload, stdout: stdout, stderr: stderr,
			storeResult: func() error { return stdout.store(job.SetResult) },
		})
		stderr.flush()
		if err != nil || end.succeeded() {
			return err
		}
		return r.failure(ctx, end, stderr)
	}
}

// Stopping says that the worker has begun to shut down. From then on, the job of
// a command that a signal kills is released, and keeps its attempt.
func (r *Runner) Stopping() { r.markStopping() }

// Close kills any command that still runs. Call it after the worker has returned.
func (r *Runner) Close() { r.launcher.close() }

// run returns when the command has exited and its output has been written. Unless the
// command has succeeded and its result is stored, all that it started is gone by then.
func (r *Runner) run(ctx context.Context, call invocation) (exit, error) {
	p, out, err := r.start(ctx, call)
	if err != nil {
		return exit{}, fmt.Errorf("run the command: %w", err)
	}
	defer p.release()
	defer out.close()

	stop := sync.OnceFunc(p.stop)
	unwatch := context.AfterFunc(ctx, stop)
	end, err := p.awaitExit()
	end.stopped = !unwatch()
	if err == nil && !end.stopped {
		end.stopped = !p.awaitOutput(ctx, out)
	}
	if err != nil || !end.succeeded() {
		stop()
		out.finish()
		return end, err
	}

	out.finish()
	if err := call.storeResult(); err != nil {
		stop()
		return end, err
	}
	if err := out.discardRest(); err != nil {
		// The work is done, and a failure would have it done again.
		_, _ = fmt.Fprintf(call.stderr, "rewindq: nothing reads the output of the command's background processes: %v\n", err)
	}
	return end, nil
}

func (r *Runner) start(ctx context.Context, call invocation) (*process, *output, error) {
	r.starting <- struct{}{}
	defer func() { <-r.starting }()
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	stdin, err := fileHolding(call.stdin)
	if err != nil {
		return nil, nil, fmt.Errorf("store its payload: %w", err)
	}
	defer stdin.Close()
	out, err := newOutput(call.stdout, call.stderr)
	if err != nil {
		return nil, nil, err
	}
	p, err := r.launcher.start(ctx, call.command, call.environment, [3]*os.File{stdin, out.stdout.writer, out.stderr.writer})
	closeAll(out.stdout.writer, out.stderr.writer)
	if err != nil {
		out.finish()
		out.close()
		return nil, nil, err
	}
	return p, out, nil
}

func closeAll(open ...*os.File) {
	for _, file := range open {
		file.Close()
	}
}
