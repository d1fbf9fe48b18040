package calls

import (
	"context"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/txn"
)

func prepareEnqueue(o Owner, c *backend.Enqueue) (size int) {
	for i := range c.Jobs {
		size += 64 + c.Jobs[i].Size()
	}
	c.CheckedBy = o.Schemas()
	if c.CheckedBy != nil {
		c.Misfit = rules.CheckSchemas(c.Jobs, c.CheckedBy)
	}
	return size
}

func decideEnqueue(t *txn.Txn, c *backend.Enqueue) (err error) {
	if schemas := t.Live.Settings.Schemas(); c.CheckedBy != schemas {
		c.Misfit = rules.CheckSchemas(c.Jobs, schemas)
	}
	if c.Misfit != nil {
		return c.Misfit
	}
	c.Reply, err = t.Enqueue(c.Jobs)
	return err
}

func resendEnqueue(_ context.Context, _ Owner, c *backend.Enqueue, earlier *query.Earlier) error {
	enqueues := earlier.First.Kind == eventlog.Enqueued || earlier.First.Kind == eventlog.Noted
	if !enqueues || earlier.Whole && earlier.Entries != len(c.Jobs) {
		return errOtherRequest(c)
	}
	c.Reply = rules.ReceiptOf(&earlier.First, len(c.Jobs), earlier.Waiting)
	return nil
}

// addExisting completes a receipt with the jobs that its duplicates repeat.
func addExisting(ctx context.Context, o Owner, c *backend.Enqueue) error {
	seen := map[int64]bool{}
	for _, entry := range c.Reply.Duplicates {
		get := &backend.Get{ID: c.Reply.IDs[entry]}
		if seen[get.ID] {
			continue
		}
		seen[get.ID] = true
		switch err := query.Get(ctx, o, get); {
		case err == nil:
			c.Reply.Existing = append(c.Reply.Existing, get.Reply)
		case errors.Is(err, errs.ErrClosed):
			return nil // The batch is stored, and its ids say what matters.
		case !errors.Is(err, errs.ErrNotFound):
			return fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, err)
		}
	}
	return nil
}
