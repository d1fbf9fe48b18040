package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/txn"
)

func openFile(config *backend.Config) (*store.File, error) {
	file, err := archive.Open(config.Path, config.ReadOnly)
	if err == nil {
		file.Intercept = config.Intercept
	}
	return file, err
}

// load opens the file, restores the last checkpoint and replays from there.
func (e *Engine) load() error {
	log, err := openFile(e.config)
	if err != nil {
		return err
	}
	if e.id != "" && log.ID() != e.id {
		return errors.Join(errs.ErrMoved, log.Abandon())
	}
	live, err := e.restore(log)
	if err != nil && e.config.ReadOnly && log.Stale() {
		err = errs.ErrLocked // What looked like damage was a writer at work.
	}
	if err == nil {
		err = e.recordDroppedFrame(log, live)
	}
	if err != nil {
		return errors.Join(err, log.Abandon())
	}
	_ = log.FlushTail() // A full disk must not keep reads from being answered.
	if e.id == "" {
		e.id = log.ID()
	}
	e.file.Store(log)
	e.live, e.replaced = live, false
	e.workers.afterLoad(live)
	return nil
}

func (e *Engine) restore(log *store.File) (live *checkpoint.Live, err error) {
	read := archive.Of(log)
	err = read(func(r archive.Reader) error {
		live, err = checkpoint.Restore(r)
		return err
	})
	if errors.Is(err, errs.ErrOldFormat) && e.config.ReadOnly {
		log.IgnoreTables()
		live, err = checkpoint.New(), nil
	}
	if err != nil {
		return nil, err
	}
	// A replay is long only if the derived tables were deleted. Writing them
	// again as it goes keeps its memory bounded.
	apply := func(e *eventlog.Event) error { return live.Apply(e, read) }
	err = read.Scan(context.Background(), live.Seq+1, math.MaxInt64, apply, func() error {
		if e.config.ReadOnly || !live.CheckpointDue(4*backend.CheckpointEvery) {
			return nil
		}
		var batch store.Batch
		if err := addCheckpoint(live, log, &batch); err != nil {
			return err
		}
		return log.CommitToFile(&batch)
	})
	return live, cmp.Or(err, live.CheckGaps())
}

// recordDroppedFrame logs that the tail's last frame was dropped. If that frame may have
// been acknowledged, the ids that it may have given out are passed over.
func (e *Engine) recordDroppedFrame(log *store.File, live *checkpoint.Live) error {
	where := []slog.Attr{slog.String("tail", e.config.Path+wal.Suffix), slog.Int64("after_event", live.Seq)}
	switch log.TailEnd() {
	case wal.CleanEnd:
		return nil
	case wal.TornEnd:
		e.config.Log(slog.LevelWarn, "rewindq: dropped a commit that a crash cut short; it was never acknowledged", where...)
		return nil
	}
	e.config.Log(slog.LevelWarn, "rewindq: dropped one bad frame from the tail; it may have held the last commit before a crash", where...)
	membership, err := log.Membership()
	if err != nil || e.config.ReadOnly || membership.Cluster != "" { // A cluster's stream has the commit.
		return err
	}
	var batch store.Batch
	t := txn.Txn{Batch: &batch}
	t.Reset(live, archive.Reader{}, e.config.Now())
	t.Command(t.Rules.SkipIDs(wal.MaxFrameEvents, eventlog.ReasonDamage), nil)
	return cmp.Or(t.Broken, log.CommitToFile(&batch))
}

// reached fails if a replay ran out of events before the one numbered seq.
func reached(replayed *checkpoint.Live, seq int64) error {
	if replayed.Seq != seq {
		return fmt.Errorf("%w: the log ends at event %d and should reach %d", errs.ErrDamaged, replayed.Seq, seq)
	}
	return nil
}
