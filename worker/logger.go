package worker

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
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
//
// The history masks attributes with the usual names of secrets, such as password,
// api_key and Authorization. [ReplaceAttr] adds your own rules.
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
		outer := a.worker.handle().Config.Logger.With("job", a.Job, "task", a.Task, "attempt", a.Attempt)
		options := &slog.HandlerOptions{ReplaceAttr: func(groups []string, attr slog.Attr) slog.Attr {
			if isPlaceholder(attr) {
				return slog.Attr{}
			}
			return a.historyAttr(groups, attr)
		}}
		history := historyHandler{slog.NewTextHandler(&a.log.attrs, options), a}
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

// The text handler gets these in place of a record's level and message, so that they
// can be dropped while a user's own attributes named "level" and "msg" are kept.
const (
	placeholderLevel   = slog.Level(math.MinInt32)
	placeholderMessage = "\x00"
)

func isPlaceholder(attr slog.Attr) bool {
	return attr.Equal(slog.Any(slog.LevelKey, placeholderLevel)) || attr.Equal(slog.String(slog.MessageKey, placeholderMessage))
}

func (h historyHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return historyHandler{h.Handler.WithAttrs(attrs), h.attempt}
}

func (h historyHandler) WithGroup(name string) slog.Handler {
	return historyHandler{h.Handler.WithGroup(name), h.attempt}
}

func (h historyHandler) Handle(ctx context.Context, record slog.Record) error {
	var line string
	if message := h.attempt.historyAttr(nil, slog.String(slog.MessageKey, record.Message)); message.Key != "" {
		line = message.Value.String()
	}
	if record.Level != slog.LevelInfo {
		line = record.Level.String() + " " + line
	}
	record.Time = time.Time{}
	record.Level = placeholderLevel
	record.Message = placeholderMessage
	log := h.attempt.log
	log.formatting.Lock()
	defer log.formatting.Unlock()
	log.attrs.Reset()
	err := h.Handler.Handle(ctx, record)
	if attrs := strings.TrimSuffix(log.attrs.String(), "\n"); attrs != "" {
		line += " " + attrs
	}
	h.attempt.addLine(limits.CleanText(line, logLineBytes))
	return err
}

func (a *attempt) addLine(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over {
		return
	}
	a.log.lines++
	if a.log.lines <= firstLogLines {
		a.note(rules.Note{Kind: queue.NoteLog, Text: line})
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
		a.note(rules.Note{Kind: queue.NoteLog, Text: fmt.Sprintf("[… %d lines cut …]", cut)})
	}
	for _, line := range a.log.last {
		a.note(rules.Note{Kind: queue.NoteLog, Text: line})
	}
}
