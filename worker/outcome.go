package worker

import (
	"log/slog"
	"strings"
	"time"

	"github.com/rewindq/rewindq/projection"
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

	// Ignored is set if the queue had already ended the attempt, as by a
	// cancellation, so that what the handler came to does not count.
	Ignored bool
}

// OnOutcome has the worker call f at the end of each attempt, in place of logging
// it. Unlike middleware, f also hears of panics, timeouts and jobs with no handler.
//
// It runs on the handler's goroutine before the outcome is stored, so it must be
// quick and safe for concurrent use. A panic in f is not recovered.
func OnOutcome(f func(Outcome)) Option { return func(w *Worker) { w.onOutcome = f } }

// tellOutcome does no work for an outcome that nobody would hear of.
func (s *session) tellOutcome(a *attempt, report *projection.Report, began time.Time) {
	if s.onOutcome == nil && report.Outcome != queue.EventFailed && !s.handle().Config().Logs(slog.LevelDebug) {
		return
	}
	outcome := Outcome{
		JobID: a.Job, Task: a.Task, Queue: a.Queue, Attempt: a.Attempt, MaxAttempts: a.MaxAttempts,
		Kind: report.Outcome, Cause: report.Cause, Error: report.Error, Ignored: a.told.Load(),
	}
	if s.onOutcome == nil {
		s.logOutcome(&outcome)
		return
	}
	outcome.Duration = time.Since(began)
	s.onOutcome(outcome)
}

func (w *Worker) logOutcome(o *Outcome) {
	level, message := slog.LevelDebug, "rewindq: job "+string(o.Kind)
	attrs := append(make([]slog.Attr, 0, 6), slog.Int64("job", o.JobID), slog.String("task", o.Task), slog.Int("attempt", o.Attempt))
	if o.Ignored {
		message = "rewindq: job stopped"
	} else if o.Kind == queue.EventFailed {
		firstLine, _, _ := strings.Cut(o.Error, "\n")
		level, attrs = slog.LevelWarn, append(attrs,
			slog.Int("max_attempts", o.MaxAttempts), slog.String("cause", string(o.Cause)),
			slog.String("error", projection.CleanText(firstLine, 300)))
	}
	w.handle().Config().Log(level, message, attrs...)
}
