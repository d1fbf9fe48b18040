package main

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
)

// A logHandler is a [slog.Handler] that prints what the library logs as plain lines.
type logHandler struct {
	app   *app
	level slog.Level // the least that it prints
	rerun bool       // of one job, whose info records are the lines of its command's stderr
	attrs []slog.Attr
}

// warnings is a logger that prints only warnings and errors.
func (a *app) warnings() *slog.Logger { return slog.New(logHandler{app: a, level: slog.LevelWarn}) }

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	if h.rerun && record.Level < slog.LevelWarn {
		h.app.say(display.Dim.Text("│ "), display.Text(record.Message))
		return nil
	}
	if record.Message == "rewindq: job failed" { // The attemptLog of work prints a line of its own.
		return nil
	}
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	line := []display.Span{display.Yellow.Text("rewindq: "), display.Text(strings.TrimPrefix(record.Message, "rewindq: "))}
	for attr := range record.Attrs {
		line = append(line, display.Dim.Textf("  %s=", attr.Key), display.Text(words.FirstLine(attr.Value.String())))
	}
	h.app.say(line...)
	return nil
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	if !h.rerun {
		h.attrs = slices.Concat(h.attrs, attrs)
	}
	return h
}

// WithGroup flattens groups: a line is too short to need them.
func (h logHandler) WithGroup(string) slog.Handler { return h }
