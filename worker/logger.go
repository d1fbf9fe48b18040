package worker

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// Of an attempt's log, the history keeps the first lines as they come and the
// last lines when it ends, which is where a failure shows.
const (
	firstLogLines = 200
	lastLogLines  = 50
	logLineBytes  = 2 << 10
)

// Logger returns a logger whose lines go to the queue's logger and, from level
// Info up, into the job's history while it runs. An attempt keeps its first 200
// and last 50 lines, each cut to 2 KiB.
func (j *Job[T]) Logger() *slog.Logger {
	a := j.attempt
	if a == nil {
		return slog.Default()
	}
	a.mu.Lock()
	if a.log == nil {
		a.log = &attemptLog{}
	}
	a.mu.Unlock()
	a.log.once.Do(func() {
		outer := a.worker.handle().Config().Logger.With("job", a.Job, "task", a.Task, "attempt", a.Attempt)
		history := historyHandler{slog.NewTextHandler(&a.log.attrs, nil), a}
		a.log.logger = slog.New(slog.NewMultiHandler(history, outer.Handler()))
	})
	return a.log.logger
}

type attemptLog struct {
	once   sync.Once
	logger *slog.Logger

	formatting sync.Mutex
	attrs      bytes.Buffer

	lines int // guarded, like last, by the attempt
	last  []string
}

// historyHandler has a text handler format the attributes, and puts the bare message before them.
type historyHandler struct {
	slog.Handler
	attempt *attempt
}

func (h historyHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return historyHandler{h.Handler.WithAttrs(attrs), h.attempt}
}

func (h historyHandler) WithGroup(name string) slog.Handler {
	return historyHandler{h.Handler.WithGroup(name), h.attempt}
}

func (h historyHandler) Handle(ctx context.Context, record slog.Record) error {
	line := record.Message
	if record.Level != slog.LevelInfo {
		line = record.Level.String() + " " + line
	}
	record.Time, record.Level, record.Message = time.Time{}, slog.LevelInfo, ""
	log := h.attempt.log
	log.formatting.Lock()
	defer log.formatting.Unlock()
	log.attrs.Reset()
	err := h.Handler.Handle(ctx, record)
	line += strings.TrimSuffix(strings.TrimPrefix(log.attrs.String(), `level=INFO msg=""`), "\n")
	h.attempt.addLine(projection.CleanText(line, logLineBytes))
	return err
}

func (a *attempt) addLine(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over {
		return
	}
	if a.log.lines++; a.log.lines <= firstLogLines {
		a.note(projection.Note{Kind: queue.NoteLog, Text: line})
		return
	}
	a.log.last = append(a.log.last[max(len(a.log.last)-lastLogLines+1, 0):], line)
}

// flushLog notes the last lines. The caller holds a.mu.
func (a *attempt) flushLog() {
	if a.log == nil {
		return
	}
	if cut := a.log.lines - firstLogLines - lastLogLines; cut > 0 {
		a.note(projection.Note{Kind: queue.NoteLog, Text: fmt.Sprintf("[… %d lines cut …]", cut)})
	}
	for _, line := range a.log.last {
		a.note(projection.Note{Kind: queue.NoteLog, Text: line})
	}
}
