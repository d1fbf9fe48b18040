package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// outcomePrefix starts the message that a worker logs at the end of an attempt.
const outcomePrefix = "rewindq: job "

// attemptLog is a [slog.Handler] that prints a line for each finished attempt. It
// listens to the worker's log because a middleware sees neither the worker's
// verdict on an attempt nor the jobs that have no handler.
type attemptLog struct {
	warnings
	mu       sync.Mutex
	started  map[int64]time.Time // by job, which never overlaps itself
	outcomes map[string]int
}

func newAttemptLog(a *app) *attemptLog {
	return &attemptLog{warnings: warnings{app: a}, started: map[int64]time.Time{}, outcomes: map[string]int{}}
}

// clock is the middleware that times attempts.
func (l *attemptLog) clock(next worker.Handler) worker.Handler {
	return func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
		l.mu.Lock()
		l.started[job.ID] = time.Now()
		l.mu.Unlock()
		return next(ctx, job)
	}
}

func (l *attemptLog) Enabled(context.Context, slog.Level) bool { return true }

func (l *attemptLog) Handle(ctx context.Context, record slog.Record) error {
	if outcome, ok := strings.CutPrefix(record.Message, outcomePrefix); ok {
		l.finished(outcome, record)
	} else if l.warnings.Enabled(ctx, record.Level) {
		return l.warnings.Handle(ctx, record)
	}
	return nil
}

func (l *attemptLog) finished(outcome string, record slog.Record) {
	var id int64
	var task, attempt, failure string
	for attr := range record.Attrs {
		switch attr.Key {
		case "job":
			id = attr.Value.Int64()
		case "task":
			task = attr.Value.String()
		case "attempt":
			attempt = attr.Value.String()
		case "max_attempts":
			attempt += " of " + attr.Value.String()
		case "error":
			failure = ": " + attr.Value.String()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[outcome]++
	if started, ok := l.started[id]; ok {
		attempt += ", " + display.Duration(time.Since(started))
		delete(l.started, id)
	}
	l.line(display.Textf("Job %d %s ", id, task), kindStyles[queue.Kind(outcome)].Text(outcome),
		display.Dim.Textf(" (attempt %s)", attempt), display.Text(failure))
}

func (l *attemptLog) note(format string, args ...any) { l.line(display.Bold.Textf(format, args...)) }

func (l *attemptLog) line(spans ...display.Span) {
	l.app.say(append([]display.Span{display.Dim.Text(time.Now().Format(time.TimeOnly) + " ")}, spans...)...)
}

func (l *attemptLog) running() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.started)
}

// summary counts the attempts by their outcomes.
func (l *attemptLog) summary() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.outcomes) == 0 {
		return "no job was due"
	}
	var counts []string
	total := 0
	for _, outcome := range slices.Sorted(maps.Keys(l.outcomes)) {
		total += l.outcomes[outcome]
		counts = append(counts, fmt.Sprintf("%d %s", l.outcomes[outcome], outcome))
	}
	return fmt.Sprintf("%s (%s)", display.Count(total, "attempt"), strings.Join(counts, ", "))
}
