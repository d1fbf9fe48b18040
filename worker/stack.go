package worker

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// startStuckTimer records the handler's stack unless it returns within the stop timeout.
func (a *attempt) startStuckTimer() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stuckTimer == nil && !a.over {
		a.stuckTimer = time.AfterFunc(a.worker.stopTimeout, a.recordStuckHandler)
	}
}

// recordStuckHandler adds the stack of a handler that ignores its context to the history, once.
func (a *attempt) recordStuckHandler() {
	a.mu.Lock()
	if a.over || a.stackRecorded || a.goroutine == "" {
		a.mu.Unlock()
		return
	}
	a.stackRecorded = true
	cause := context.Cause(a.ctx)
	if cause == nil {
		cause = ErrTimeout
	}
	text := fmt.Sprintf("the handler is still running %s after its context was cancelled (%v)\n\n%s",
		a.worker.stopTimeout, cause, stackOf(a.goroutine))
	a.note(rules.Note{Kind: queue.NoteStack, Text: limits.CleanText(text, limits.MaxTextBytes)})
	a.mu.Unlock()
	a.worker.handle().Config.Log(slog.LevelWarn, "rewindq: a handler ignores its cancelled context",
		slog.Int64("job", a.Job), slog.String("task", a.Task), slog.Any("cause", cause))
}

// goroutineID reads the id in the first line of a stack, "goroutine 7 [running]:".
func goroutineID(stack string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(stack, "goroutine "), " ")
	return id
}

func currentGoroutine() string {
	var start [40]byte
	return goroutineID(string(start[:runtime.Stack(start[:], false)]))
}

// Go can dump only all goroutines at once, and stops the world to do so, so
// handlers that get stuck together share a dump.
var dump struct {
	sync.Mutex
	stacks map[string]string
	taken  time.Time
}

func stackOf(goroutine string) string {
	dump.Lock()
	defer dump.Unlock()
	if dump.stacks[goroutine] == "" || time.Since(dump.taken).Abs() > 100*time.Millisecond {
		all := make([]byte, min(8<<10*runtime.NumGoroutine(), 256<<20)+1<<20)
		dump.stacks = map[string]string{}
		for stack := range strings.SplitSeq(string(all[:runtime.Stack(all, true)]), "\n\n") {
			dump.stacks[goroutineID(stack)] = stack
		}
		dump.taken = time.Now()
	}
	stack := dump.stacks[goroutine]
	delete(dump.stacks, goroutine)
	return trimStack([]byte(stack))
}

// trimStack drops the frames that caught a panic, and the worker's own below the handler.
func trimStack(stack []byte) string {
	const own = "\ngithub.com/rewindq/rewindq/worker."
	header, frames, _ := strings.Cut(string(stack), "\n")
	frames = "\n" + frames
	if _, below, caught := strings.Cut(frames, own+"(*attempt).run.func1("); caught {
		if lines := strings.SplitN(below, "\n", 3); len(lines) == 3 {
			frames = "\n" + lines[2]
		}
	}
	frames, _, _ = strings.Cut(frames, own+"(*attempt).run(")
	frames, _, _ = strings.Cut(frames, own+"(*registry).run(")
	return strings.TrimSpace(header + frames)
}
