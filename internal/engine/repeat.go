package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// answerAgain gives a write that was sent before its first reply, which it reads
// from the events that the write yielded then.
func (e *Engine) answerAgain(ctx context.Context, write backend.Write, first int64) error {
	var receipt projection.Receipt
	var duplicates []int64
	var opening eventlog.Event
	var events int64
	changed := map[int64]bool{}
	err := e.view(func(v *view) error {
		v.leaveMemory()
		for event, err := range v.Events(first) {
			if err != nil {
				return err
			}
			if event.Seq != first+events {
				return fmt.Errorf("the request was carried out before, and %w", backend.ErrPruned)
			}
			if events++; event.Seq == first {
				opening = *event
			}
			if event.Kind == eventlog.Enqueued {
				receipt.Recover(event, &duplicates)
			} else {
				changed[event.Job] = true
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
	same := opening.Job == 0 // So it is for all that change a setting.
	switch call := write.(type) {
	case *backend.Enqueue:
		call.Reply, same = receipt, len(receipt.IDs) == len(call.Jobs)
	case *backend.Retry:
		same = opening.Kind == eventlog.Retried && opening.Job == call.ID
	case *backend.Cancel:
		same = opening.Kind == eventlog.Cancelled && opening.Job == call.ID
	case *backend.Bulk:
		if same = opening.Kind == eventlog.Retried || opening.Kind == eventlog.Cancelled; same {
			// A conflict leaves no event, so the jobs that were passed over are tried again.
			rest := &backend.Bulk{Cancel: call.Cancel, State: call.State}
			rest.Jobs = slices.DeleteFunc(slices.Clone(call.Jobs), func(t projection.Target) bool { return changed[t.ID] })
			if err := e.write(ctx, rest); err != nil {
				return err
			}
			call.Reply = rest.Reply
			call.Reply.Jobs += events
		}
	}
	if !same {
		return projection.Invalid("the request id %q was used for another request; each needs its own", *write.RequestID())
	}
	return nil
}
