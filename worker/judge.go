package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// judge turns what a handler returned into its report.
func (a *attempt) judge(ctx context.Context, err error) rules.Report {
	a.mu.Lock()
	result, resultErr := a.result, a.resultErr
	a.mu.Unlock()
	if err == nil && resultErr == nil {
		return rules.Report{Outcome: queue.EventSucceeded, Result: result} // Success counts even after a timeout.
	}
	if err == nil {
		err = resultErr
	}
	a.err = err
	v := verdictOn(err)
	stopped := context.Cause(ctx)
	returnedShutdown := errors.Is(err, ErrShutdown) && a.session != nil && a.session.running.Err() != nil
	interrupted := returnedShutdown || errors.Is(stopped, ErrShutdown) || errors.Is(stopped, ErrLost)
	if v.snooze || interrupted && v == (verdict{}) {
		return rules.Report{Outcome: queue.EventReleased, Wait: v.wait}
	}
	report := rules.Report{
		Outcome: queue.EventFailed, Cause: cmp.Or(v.cause, queue.CauseError), Permanent: v.permanent, Wait: v.wait,
		Error: err.Error(),
	}
	if report.Error == "" {
		report.Error = fmt.Sprintf("an error of type %T with no text", err)
	}
	if errors.Is(stopped, ErrTimeout) {
		report.Cause = queue.CauseTimeout
		report.Error = fmt.Sprintf("timed out after %s: %s", a.Timeout, report.Error)
	}
	return report
}

// verdictOn merges the verdicts that err wraps: middleware may add its own to a handler's.
func verdictOn(err error) (merged verdict) {
	for v, ok := errors.AsType[*verdict](err); ok; v, ok = errors.AsType[*verdict](v.err) {
		if merged == (verdict{}) {
			merged.permanent, merged.snooze, merged.wait = v.permanent, v.snooze, v.wait
		}
		merged.cause = cmp.Or(merged.cause, v.cause)
	}
	return merged
}

// crashReport must be called while the handler's stack is unwinding.
func crashReport(cause any) rules.Report {
	what := "the handler ended its goroutine without returning (runtime.Goexit)"
	if cause != nil {
		what = "panic: " + describe(cause)
	}
	return rules.Report{Outcome: queue.EventFailed, Cause: queue.CausePanic, Error: what + "\n\n" + trimStack(debug.Stack())}
}

// logCrash logs that a callback has panicked with cause or, if that is nil, has called
// [runtime.Goexit]. It must be called while the callback's stack is unwinding.
func (a *attempt) logCrash(callback string, cause any) {
	what := "runtime.Goexit"
	if cause != nil {
		what = "panic: " + describe(cause)
	}
	a.worker.handle().Config.Log(slog.LevelError, "rewindq: "+callback+" crashed",
		slog.Int64("job", a.Job), slog.String("task", a.Task), slog.String("error", what), slog.String("stack", string(debug.Stack())))
}

// describe survives a value whose methods panic with another such value.
func describe(value any) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("a value of type %T that cannot be printed", value)
		}
	}()
	return fmt.Sprint(value)
}
