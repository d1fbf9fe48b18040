package engine

import (
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// prepareEnqueue checks payloads against their schemas on the caller's goroutine.
// Only a pass counts: to refuse is for the writer, which knows what is on disk.
func (e *Engine) prepareEnqueue(c *command, call *backend.Enqueue) {
	for i := range call.Jobs {
		c.size += 64 + call.Jobs[i].Size()
	}
	if schemas := e.schemas.Load(); schemas != nil && schemas.Check(call.Jobs) == nil {
		c.fits = schemas
	}
}

func (w *writer) enqueue(c *command, call *backend.Enqueue) (err error) {
	if schemas := w.live.Schemas(); c.fits != schemas {
		if err := schemas.Check(call.Jobs); err != nil {
			return err
		}
	}
	call.Reply, err = w.decider.Enqueue(call.Jobs)
	return err
}

// addExisting completes a receipt with the jobs that its duplicates repeat.
func (e *Engine) addExisting(receipt *projection.Receipt) error {
	seen := map[int64]bool{}
	for _, entry := range receipt.Duplicates {
		id := receipt.IDs[entry]
		if seen[id] {
			continue
		}
		seen[id] = true
		err := e.view(func(v *view) error {
			job, err := v.job(id, nil)
			if err == nil {
				receipt.Existing = append(receipt.Existing, job)
			}
			return err
		})
		if errors.Is(err, backend.ErrClosed) {
			return nil // The batch is stored, and its ids say what matters.
		}
		if err != nil && !errors.Is(err, projection.ErrNotFound) {
			return fmt.Errorf("%w: %w", backend.ErrOutcomeUnknown, err)
		}
	}
	return nil
}
