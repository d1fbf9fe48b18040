package engine

import (
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// prepareEnqueue checks payloads against their schemas on the caller's goroutine.
// The writer uses the verdict if the schemas are still the same.
func (e *Engine) prepareEnqueue(c *command, call *backend.Enqueue) {
	for i := range call.Jobs {
		c.size += 64 + call.Jobs[i].Size()
	}
	c.checked = e.schemas.Load()
	if c.checked != nil {
		c.misfit = c.checked.Check(call.Jobs)
	}
}

func (w *writer) enqueue(c *command, call *backend.Enqueue) (err error) {
	if schemas := w.live.Schemas(); c.checked != schemas {
		c.misfit = schemas.Check(call.Jobs)
	}
	if c.misfit != nil {
		return c.misfit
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
