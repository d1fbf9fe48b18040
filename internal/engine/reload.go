package engine

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/rewindq/rewindq/internal/errs"
)

// reloadAfterFailure handles a failed commit. Only the file knows whether it happened,
// so the state is loaded from there again.
func (w *writer) reloadAfterFailure(cause error) error {
	if w.file.Load().Moved() { // What went wrong in reading another file says nothing about ours.
		cause = errs.ErrMoved
	}
	if w.journal != nil {
		w.journal.Abandon(cause)
	} else {
		w.config.Log(slog.LevelError, "rewindq: a commit failed", slog.String("queue", w.config.Path), slog.Any("error", cause))
	}
	_ = w.file.Load().Abandon() // It has failed already, and is opened again below.
	w.live, w.unavailable = nil, cause
	_ = w.reload() // Reads can go on at once if it works, and get the error if not.
	if errors.Is(cause, errs.ErrMoved) {
		return fmt.Errorf("%s: %w", w.config.Path, cause)
	}
	return fmt.Errorf("write to %s: %w: %w", w.config.Path, errs.ErrOutcomeUnknown, cause)
}

// reload loads the state if it was dropped, and first tells the workers that wait. A file that
// has moved is never followed, and a leader whose commit has failed must catch up with its journal.
func (w *writer) reload() error {
	if w.unavailable == nil {
		return nil
	}
	w.failExchanges(w.unavailable)
	if w.journal != nil || errors.Is(w.unavailable, errs.ErrMoved) {
		return w.unavailable
	}
	w.unavailable = w.load()
	if w.unavailable != nil {
		w.unavailable = fmt.Errorf("%w: reopen %s: %w", errs.ErrUnavailable, w.config.Path, w.unavailable)
	}
	return w.unavailable
}

// failAll answers the step's commands, and the exchanges that it was to answer, with err.
func (w *writer) failAll(commands []*command, err error) {
	seen := map[*command]bool{}
	for _, c := range w.answered {
		seen[c], c.err = true, err
	}
	for _, c := range commands {
		if !seen[c] {
			c.err, w.answered = err, append(w.answered, c)
		}
	}
}
