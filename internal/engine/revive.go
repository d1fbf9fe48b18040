package engine

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
)

// dropMemory handles a failed commit. Only the file knows whether it happened,
// so the state is loaded from there again.
func (w *writer) dropMemory(cause error) error {
	if w.log.Load().Moved() { // What went wrong in reading another file says nothing about ours.
		cause = eventlog.ErrMoved
	}
	if w.journal != nil {
		w.journal.Abandon(cause)
	} else {
		w.config.Log(slog.LevelError, "rewindq: a commit failed", slog.String("queue", w.config.Path), slog.Any("error", cause))
	}
	_ = w.log.Load().Abandon() // It has failed already, and is opened again below.
	w.live, w.down = nil, cause
	_ = w.revive() // Reads can go on at once if it works, and get the error if not.
	if errors.Is(cause, eventlog.ErrMoved) {
		return fmt.Errorf("%s: %w", w.config.Path, cause)
	}
	return fmt.Errorf("write to %s: %w: %w", w.config.Path, backend.ErrOutcomeUnknown, cause)
}

// revive loads the state if it was dropped, and first tells the workers that wait. A file that
// has moved is never followed, and a leader whose commit has failed must catch up with its journal.
func (w *writer) revive() error {
	if w.down == nil {
		return nil
	}
	w.releaseAsking(w.down)
	if w.journal != nil || errors.Is(w.down, eventlog.ErrMoved) {
		return w.down
	}
	w.down = w.load()
	if w.down != nil {
		w.down = fmt.Errorf("%w: reopen %s: %w", backend.ErrUnavailable, w.config.Path, w.down)
	}
	return w.down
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
