package calls

import (
	"context"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/txn"
)

func prepareBulk(_ Owner, c *backend.Bulk) int { return 256 * len(c.Jobs) }

func decideBulk(t *txn.Txn, c *backend.Bulk) error {
	c.Reply = t.Bulk(c.Cancel, c.State, c.Jobs)
	return nil
}

// resendBulk tries the jobs that were passed over again, because a conflict leaves no event.
func resendBulk(ctx context.Context, o Owner, c *backend.Bulk, earlier *query.Earlier) error {
	if kind := earlier.First.Kind; kind != eventlog.Retried && kind != eventlog.Cancelled {
		return errOtherRequest(c)
	}
	rest := &backend.Bulk{Cancel: c.Cancel, State: c.State}
	if earlier.Whole {
		rest.Jobs = slices.DeleteFunc(slices.Clone(c.Jobs), func(t rules.Target) bool { return earlier.Changed[t.ID] })
	}
	if err := o.Do(ctx, rest); err != nil {
		return err
	}
	c.Reply = rest.Reply
	c.Reply.Jobs += earlier.Events
	return nil
}
