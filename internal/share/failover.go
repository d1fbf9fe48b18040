package share

import (
	"context"
	"errors"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
)

// With a list of servers, a link gives up on one quickly, and on all of them slowly.
const (
	failoverLimit = 20 * time.Second
	failoverPause = 50 * time.Millisecond
	quietLimit    = time.Second // before a server that owes a reply is pinged
	pingLimit     = 2 * time.Second
)

// failsOver reports whether another server may do better than the one that answered err.
// Since is when the call first failed, which it sets.
func (l *link) failsOver(ctx context.Context, err error, since *time.Time) bool {
	if len(l.servers) < 2 || ctx.Err() != nil || !errors.Is(err, errs.ErrUnavailable) && !errors.Is(err, errs.ErrOutcomeUnknown) {
		return false
	}
	if since.IsZero() {
		*since = time.Now()
	}
	return time.Since(*since) < failoverLimit
}

// leaveIfSilent closes the client once its server is frozen or cut off, which sends its calls to the next.
func (c *serverClient) leaveIfSilent(open context.Context) {
	ticker := time.NewTicker(quietLimit)
	defer ticker.Stop()
	for before := int64(-1); ; {
		select {
		case <-ticker.C:
		case <-open.Done():
			return
		}
		ended := c.ended.Load()
		if ended == before && c.begun.Load() > ended && c.pingWithin(open, pingLimit) != nil {
			_ = c.Close() // It holds only connections.
		}
		before = ended
	}
}

func (c *serverClient) pingWithin(ctx context.Context, limit time.Duration) error {
	limited, cancel := context.WithTimeoutCause(ctx, limit, errNoReply)
	defer cancel()
	err := c.Ping(limited)
	if err != nil && limited.Err() != nil {
		return context.Cause(limited)
	}
	return err
}
