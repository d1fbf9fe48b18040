package main

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
)

// warnings is a [slog.Handler] that prints what the library warns of as plain lines.
type warnings struct {
	app   *app
	attrs []slog.Attr
}

func (w warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w warnings) Handle(_ context.Context, record slog.Record) error {
	if record.Message == "rewindq: job failed" { // The attemptLog of work prints a line of its own.
		return nil
	}
	record = record.Clone()
	record.AddAttrs(w.attrs...)
	line := []display.Span{display.Yellow.Text("rewindq: "), display.Text(strings.TrimPrefix(record.Message, "rewindq: "))}
	for attr := range record.Attrs {
		line = append(line, display.Dim.Textf("  %s=", attr.Key), display.Text(words.FirstLine(attr.Value.String())))
	}
	w.app.say(line...)
	return nil
}

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{w.app, slices.Concat(w.attrs, attrs)}
}

// WithGroup flattens groups: a line is too short to need them.
func (w warnings) WithGroup(string) slog.Handler { return w }
