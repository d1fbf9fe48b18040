package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rewindq/rewindq/worker"
)

const (
	// permanentStatus is EX_DATAERR of sysexits.h: the input is wrong.
	permanentStatus = 65
	// A shell whose child was killed exits with signalBase plus the signal.
	signalBase = 128
	// shutdownLag is how much later than a command the worker may get the TERM
	// that a service manager sends to all its processes.
	shutdownLag = 250 * time.Millisecond
)

// An exit is how a command ended: by a signal, or else with a status.
type exit struct {
	status  int
	signal  syscall.Signal
	stopped bool // the worker stopped it, so its status says nothing about the work
}

func (e exit) succeeded() bool { return e == exit{} }

func (e exit) byStopSignal() bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, func(s syscall.Signal) bool {
		return e.signal == s || e.status == signalBase+int(s)
	})
}

func (e exit) String() string {
	if e.signal != 0 {
		return fmt.Sprintf("ended by signal %d (%s)", e.signal, e.signal)
	}
	if e.stopped && e.status == 0 {
		return "stopped before it finished (exit status 0)"
	}
	return fmt.Sprintf("exit status %d", e.status)
}

// describeFailure names the cause on its first line, which is all that a table
// shows. Unless a traceback names it, programs print theirs last, after any warnings.
func describeFailure(end exit, w *stderrWriter) string {
	stderr := w.ending()
	if cause := w.trace.Cause(); cause != "" {
		return fmt.Sprintf("%s: %s\n%s", end, cause, stderr)
	}
	if stderr == "" {
		return end.String()
	}
	if at := strings.LastIndexByte(stderr, '\n'); at >= 0 {
		return fmt.Sprintf("%s: %s\n%s", end, strings.TrimSpace(stderr[at+1:]), stderr)
	}
	return fmt.Sprintf("%s: %s", end, stderr)
}

// failure is the handler's error for a command that did not succeed.
func (r *Runner) failure(ctx context.Context, end exit, stderr *stderrWriter) error {
	err := errors.New(describeFailure(end, stderr))
	switch {
	case end.status == permanentStatus && !end.stopped:
		return worker.Permanent(err)
	case r.endedByShutdown(ctx, end):
		return fmt.Errorf("%w: %w", worker.ErrShutdown, err)
	}
	return err
}

func (r *Runner) endedByShutdown(ctx context.Context, end exit) bool {
	if ctx.Err() != nil { // The signal was ours, and a timeout stays one during a shutdown.
		return errors.Is(context.Cause(ctx), worker.ErrShutdown)
	}
	if end.byStopSignal() {
		select {
		case <-r.stopping.Done():
		case <-time.After(shutdownLag):
		}
	}
	return r.stopping.Err() != nil && (end.signal != 0 || end.byStopSignal())
}
