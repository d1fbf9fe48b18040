package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// An earlierCommand is what the log still shows of a command that is being sent again.
type earlierCommand struct {
	first   eventlog.Event
	whole   bool // none of its events has been pruned
	events  int64
	entries int            // of an enqueue
	waiting map[int64]bool // the jobs that it left waiting
	changed map[int64]bool // the jobs that it changed, and did not create
}

func (v *view) earlierCommand(request projection.Request) (*earlierCommand, error) {
	v.leaveMemory()
	c := &earlierCommand{waiting: map[int64]bool{}, changed: map[int64]bool{}}
	if request.Pruned != nil {
		c.first, c.events = *request.Pruned, 1
		return c, nil
	}
	for event, err := range v.Events(request.Seq) {
		if err != nil {
			return nil, err
		}
		if event.Seq != request.Seq+c.events {
			break
		}
		c.add(event)
		if c.whole {
			break
		}
	}
	if c.events == 0 {
		return nil, fmt.Errorf("the request was carried out before, and %w", backend.ErrPruned)
	}
	return c, nil
}

func (c *earlierCommand) add(event *eventlog.Event) {
	if c.events == 0 {
		c.first = *event
		c.entries = len(event.Duplicates) / 2
	}
	c.events++
	c.whole = !event.Continued
	if event.Kind != eventlog.Enqueued {
		c.changed[event.Job] = true
		return
	}
	c.entries++
	if event.Waiting {
		c.waiting[event.Job] = true
	}
}

// answerAgain gives a write that was sent before its first reply, which it reads
// from the events that the write yielded then.
func (e *Engine) answerAgain(ctx context.Context, write backend.Write, request projection.Request) error {
	var earlier *earlierCommand
	err := e.view(func(v *view) (err error) {
		earlier, err = v.earlierCommand(request)
		return err
	})
	if err != nil {
		return err
	}
	first := &earlier.first
	same := first.Job == 0 // So it is for all that change a setting.
	switch call := write.(type) {
	case *backend.Enqueue:
		enqueues := first.Kind == eventlog.Enqueued || first.Kind == eventlog.Noted
		same = enqueues && (!earlier.whole || earlier.entries == len(call.Jobs))
		call.Reply = projection.ReceiptOf(first, len(call.Jobs), earlier.waiting)
	case *backend.Retry:
		same = first.Kind == eventlog.Retried && first.Job == call.ID
	case *backend.Cancel:
		same = first.Kind == eventlog.Cancelled && first.Job == call.ID
	case *backend.Bulk:
		if first.Kind == eventlog.Retried || first.Kind == eventlog.Cancelled {
			return e.finishBulk(ctx, call, earlier)
		}
		same = false
	}
	if !same {
		return projection.Invalid("the request id %q was used for another request; each needs its own", *write.RequestID())
	}
	return nil
}

// finishBulk tries the jobs that were passed over again, because a conflict leaves no event.
func (e *Engine) finishBulk(ctx context.Context, call *backend.Bulk, earlier *earlierCommand) error {
	call.Reply = projection.BulkResult{}
	if earlier.whole {
		rest := &backend.Bulk{Cancel: call.Cancel, State: call.State}
		rest.Jobs = slices.DeleteFunc(slices.Clone(call.Jobs), func(t projection.Target) bool { return earlier.changed[t.ID] })
		if err := e.write(ctx, rest); err != nil {
			return err
		}
		call.Reply = rest.Reply
	}
	call.Reply.Jobs += earlier.events
	return nil
}
