package worker

import (
	"log/slog"
	"slices"

	"github.com/rewindq/rewindq/internal/redact"
)

// ReplaceAttr has replace rewrite the message and each attribute of a line from
// [Job.Logger] before it enters the job's history, as in [slog.HandlerOptions].
// Give it the function that your own log handler uses.
//
// Several run in the order given, and the usual names of secrets are masked after
// them. If replace panics, the attribute is masked and the panic is logged.
func ReplaceAttr(replace func(groups []string, a slog.Attr) slog.Attr) Option {
	return func(w *Worker) {
		if replace != nil {
			w.attrReplacers = append(w.attrReplacers, replace)
		}
	}
}

// historyAttr returns attr as the history is to keep it.
func (a *attempt) historyAttr(groups []string, attr slog.Attr) (kept slog.Attr) {
	key := attr.Key
	defer func() {
		if cause := recover(); cause != nil {
			a.logCrash("a ReplaceAttr function", cause)
			kept = slog.String(key, redact.Mask)
		}
	}()
	for _, replace := range a.worker.attrReplacers {
		attr = replace(groups, attr)
		attr.Value = attr.Value.Resolve()
		if attr.Key == "" && attr.Value.Any() == nil {
			return slog.Attr{}
		}
	}
	attr.Value = redact.Value(slices.Concat(groups, []string{key, attr.Key}), attr.Value)
	return attr
}
