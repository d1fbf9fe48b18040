package engine

import (
	"context"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/txn"
)

// erase has the writer carry out a command that erases events, and then sweep them. It needs the maintenance lock.
func (e *Engine) erase(ctx context.Context, decide func(*txn.Txn)) error {
	// Once sent, the command must end before the lock is freed. Its size ends its
	// commit, because a later command would find its jobs still in the file.
	if err := e.writeOwn(context.WithoutCancel(ctx), maxCommitBytes, decide); err != nil {
		return err
	}
	return e.sweep(ctx)
}

func (e *Engine) sweep(ctx context.Context) error {
	return sweep(query.Reads(e), func() error { return e.writeOwn(ctx, commandBytes, func(t *txn.Txn) { t.Batch.Sweep() }) })
}

// sweep calls commit until no block holds an erased event.
func sweep(read archive.Source, commit func() error) error {
	for {
		var unswept bool
		err := read(func(r archive.Reader) (err error) {
			unswept, err = r.Unswept()
			return err
		})
		if err != nil || !unswept {
			return err
		}
		if err := commit(); err != nil {
			return err
		}
	}
}

// withMaintenanceLock runs f apart from all else that deletes events or needs all of them to stay.
func (e *Engine) withMaintenanceLock(ctx context.Context, f func() error) error {
	select {
	case e.maintenance <- struct{}{}:
		defer func() { <-e.maintenance }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}
