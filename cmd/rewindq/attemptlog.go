package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// errorWidth is how much of an error's first line the log shows.
const errorWidth = 300

// An attemptLog prints a line for each finished attempt.
type attemptLog struct {
	app     *app
	running atomic.Int64

	mu       sync.Mutex
	outcomes map[queue.Kind]int
}

func newAttemptLog(a *app) *attemptLog { return &attemptLog{app: a, outcomes: map[queue.Kind]int{}} }

// countRunning is middleware.
func (l *attemptLog) countRunning(next worker.Handler) worker.Handler {
	return func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
		l.running.Add(1)
		defer l.running.Add(-1)
		return next(ctx, job)
	}
}

func (l *attemptLog) finished(o worker.Outcome) {
	attempt, failure := strconv.Itoa(o.Attempt), ""
	if o.Ignored {
		o.Kind = "stopped"
	} else if o.Kind == queue.EventFailed {
		attempt += " of " + strconv.Itoa(o.MaxAttempts)
		failure = ": " + words.FirstLine(o.Error)
	}
	if o.Cause != queue.CauseUnknownTask {
		attempt += ", " + words.Duration(o.Duration)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[o.Kind]++
	l.line(display.Textf("Job %d %s ", o.JobID, o.Task), kindStyles[o.Kind].Text(string(o.Kind)),
		display.Dim.Textf(" (attempt %s)", attempt), display.Text(failure).Clip(errorWidth))
}

func (l *attemptLog) note(format string, args ...any) { l.line(display.Bold.Textf(format, args...)) }

func (l *attemptLog) line(spans ...display.Span) {
	l.app.say(append([]display.Span{display.Dim.Text(time.Now().Format(time.TimeOnly) + " ")}, spans...)...)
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
		counts = append(counts, fmt.Sprintf("%s %s", words.Number(l.outcomes[outcome]), outcome))
	}
	return fmt.Sprintf("%s (%s)", words.Count(total, "attempt"), strings.Join(counts, ", "))
}
