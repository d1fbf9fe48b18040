package worker

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// An Outcome is how an attempt ended, as the worker is about to report it.
type Outcome struct {
	JobID       int64
	Task        string
	Queue       string
	Attempt     int
	MaxAttempts int
	Duration    time.Duration // of the handler and its middleware, in real time

	// Kind is [queue.EventSucceeded], [queue.EventFailed], or [queue.EventReleased]
	// for an attempt that is given back, as at a [Snooze] or a shutdown.
	Kind  queue.Kind
	Cause queue.Cause // of a failure
	Error string      // of a failure, with the stack of a panic

	// Dead is set if this failure makes the job dead: it was [Permanent], or the
	// job has no attempts left.
	Dead bool

	// Ignored is set if the queue had already ended the attempt, as by a
	// cancellation, so that what the handler returned does not count.
	Ignored bool
}

// OnOutcome has the worker call f at the end of each attempt. Unlike middleware, f
// is also called for panics, timeouts and jobs with no handler. Several such hooks run
// in the order given. A panic in one is logged, and affects neither the job nor the others.
//
// A hook runs on the handler's goroutine before the outcome is stored, so it must
// be quick and safe for concurrent use. No hook is called for an attempt that dies with
// its process; [queue.Queue.Events] has every outcome, once it is stored.
func OnOutcome(f func(Outcome)) Option {
	return func(w *Worker) {
		if f != nil {
			w.outcomeHooks = append(w.outcomeHooks, f)
		}
	}
}

// announceOutcome logs how an attempt ended, and calls the hooks.
func (s *session) announceOutcome(a *attempt, report *rules.Report, began time.Time) {
	hasHooks := len(s.outcomeHooks) > 0
	failed := report.Outcome == queue.EventFailed
	if !hasHooks && !failed && !s.handle().Config.Logs(slog.LevelDebug) {
		return
	}
	outcome := Outcome{
		JobID: a.Job, Task: a.Task, Queue: a.Queue, Attempt: a.Attempt, MaxAttempts: a.MaxAttempts,
		Kind: report.Outcome, Cause: report.Cause, Error: report.Error, Ignored: a.told.Load(),
	}
	if hasHooks {
		outcome.Duration = time.Since(began)
		if failed && !outcome.Ignored && (report.Permanent || a.Attempt >= a.MaxAttempts) {
			outcome.Ignored = a.endedByQueue()
			outcome.Dead = !outcome.Ignored
		}
	}
	s.logOutcome(&outcome)
	a.callHooks(s.outcomeHooks, &outcome)
}

// endedByQueue finds a cancellation that has not reached the worker yet. It
// reports false if the queue does not answer within a second.
func (a *attempt) endedByQueue() bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	job, err := a.worker.queue.Get(ctx, a.Job)
	return err == nil && (job.State != queue.Running || job.Attempts != a.Attempt)
}

// callHooks defers the later hooks, so that they run even if one calls [runtime.Goexit].
func (a *attempt) callHooks(hooks []func(Outcome), outcome *Outcome) {
	if len(hooks) == 0 {
		return
	}
	defer a.callHooks(hooks[1:], outcome)
	returned := false
	defer func() {
		if !returned {
			a.logCrash("an OnOutcome hook", recover())
		}
	}()
	hooks[0](*outcome)
	returned = true
}

func (w *Worker) logOutcome(o *Outcome) {
	level := slog.LevelDebug
	message := "rewindq: job " + string(o.Kind)
	attrs := append(make([]slog.Attr, 0, 6), slog.Int64("job", o.JobID), slog.String("task", o.Task), slog.Int("attempt", o.Attempt))
	if o.Ignored {
		message = "rewindq: job stopped"
	} else if o.Kind == queue.EventFailed {
		firstLine, _, _ := strings.Cut(o.Error, "\n")
		level = slog.LevelWarn
		attrs = append(attrs,
			slog.Int("max_attempts", o.MaxAttempts), slog.String("cause", string(o.Cause)),
			slog.String("error", limits.CleanText(firstLine, 300)))
	}
	w.handle().Config.Log(level, message, attrs...)
}
