package engine

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// answerAgain gives a write that was sent before its first reply, which it reads
// from the events that the write yielded then.
func (e *Engine) answerAgain(write backend.Write, first int64) error {
	var receipt projection.Receipt
	var opening eventlog.Event
	err := e.view(func(v *view) error {
		v.leaveMemory()
		if first < v.horizon && !v.Has(first) {
			return fmt.Errorf("the request was carried out before, and %w", backend.ErrPruned)
		}
		for event, err := range v.Events(first) {
			if err != nil {
				return err
			}
			if event.Seq == first {
				opening, receipt.CreatedAt = *event, event.Time
			}
			if event.Kind == eventlog.Enqueued {
				receipt.IDs = append(receipt.IDs, event.Job)
			}
			if !event.Continued {
				break
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	same := true
	switch call := write.(type) {
	case *backend.Enqueue:
		call.Reply, same = receipt, len(receipt.IDs) == len(call.Jobs)
	case *backend.Retry:
		same = opening.Kind == eventlog.Retried && opening.Job == call.ID
	case *backend.Cancel:
		same = opening.Kind == eventlog.Cancelled && opening.Job == call.ID
	}
	if !same {
		return projection.Invalid("the request id %q was used for another request; each needs its own", *write.RequestID())
	}
	return nil
}
