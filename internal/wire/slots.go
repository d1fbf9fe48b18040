package wire

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
)

const (
	// maxWaits and maxPolls bound the connections on which a client asks for jobs.
	maxWaits = 48
	maxPolls = 16
	// pollEvery is how often a caller looks at its job while all waiting connections are taken.
	pollEvery = time.Second
)

// readSlots keeps callers that wait for jobs from using up the server's file
// descriptors, which would keep its workers from reaching it.
type readSlots struct{ waits, polls chan struct{} }

func newReadSlots() readSlots {
	return readSlots{make(chan struct{}, maxWaits), make(chan struct{}, maxPolls)}
}

// get may return an unfinished job before the call's wait is over, as a server may.
func (s readSlots) get(ctx context.Context, call *backend.Get, do func(context.Context, backend.Call) error) error {
	if call.Wait > 0 {
		select {
		case s.waits <- struct{}{}:
			defer func() { <-s.waits }()
			return do(ctx, call)
		case <-time.After(min(call.Wait.Duration(), pollEvery)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	select {
	case s.polls <- struct{}{}:
		defer func() { <-s.polls }()
	case <-ctx.Done():
		return ctx.Err()
	}
	look := &backend.Get{ID: call.ID, At: call.At}
	err := do(ctx, look)
	call.Reply = look.Reply
	return err
}
