package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

func openLog(config *backend.Config) (*eventlog.Log, error) {
	if config.ReadOnly {
		return eventlog.OpenReadOnly(config.Path)
	}
	log, err := eventlog.Open(config.Path)
	if err == nil {
		log.Intercept = config.Intercept
	}
	return log, err
}

// load opens the file, restores the last checkpoint and replays from there.
func (e *Engine) load() error {
	log, err := openLog(e.config)
	if err != nil {
		return err
	}
	if e.id != "" && log.ID() != e.id {
		return errors.Join(eventlog.ErrMoved, log.Abandon())
	}
	live, err := e.restore(log)
	if err != nil && e.config.ReadOnly && log.Stale() {
		err = eventlog.ErrLocked // What looked like damage was a writer at work.
	}
	if err == nil {
		err = e.recordDroppedFrame(log, live)
	}
	if err != nil {
		return errors.Join(err, log.Abandon())
	}
	_ = log.Rest() // A full disk must not keep reads from being answered.
	if e.id == "" {
		e.id = log.ID()
	}
	e.log.Store(log)
	e.live = live
	e.workers.adopt(live)
	return nil
}

func (e *Engine) restore(log *eventlog.Log) (live *projection.Live, err error) {
	err = log.Read(func(r *eventlog.Reader) error {
		live, err = projection.Restore(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A replay is long only if the derived tables were deleted. Writing them
	// again as it goes keeps its memory bounded.
	apply := func(e *eventlog.Event, r *eventlog.Reader) error { return live.Apply(e, r) }
	err = scan(context.Background(), log.Read, live.Seq()+1, math.MaxInt64, apply, func() error {
		if e.config.ReadOnly || live.SinceCheckpoint() < scanEvents {
			return nil
		}
		var batch eventlog.Batch
		if err := live.Checkpoint(&batch); err != nil {
			return err
		}
		return log.CommitToFile(&batch)
	})
	return live, cmp.Or(err, live.CheckGaps())
}

// recordDroppedFrame logs that the tail's last frame was dropped. If that frame may have
// been acknowledged, the ids that it may have given out are passed over.
func (e *Engine) recordDroppedFrame(log *eventlog.Log, live *projection.Live) error {
	where := []slog.Attr{slog.String("tail", e.config.Path+eventlog.TailSuffix), slog.Int64("after_event", live.Seq())}
	switch log.TailEnd() {
	case eventlog.CleanEnd:
		return nil
	case eventlog.TornEnd:
		e.config.Log(slog.LevelWarn, "rewindq: dropped a commit that a crash cut short; it was never acknowledged", where...)
		return nil
	}
	e.config.Log(slog.LevelWarn, "rewindq: dropped one bad frame from the tail; it may have held the last commit before a crash", where...)
	membership, err := log.Membership()
	if err != nil || e.config.ReadOnly || membership.Cluster != "" { // A cluster's stream has the commit.
		return err
	}
	var batch eventlog.Batch
	d := projection.Decider{Live: live, Batch: &batch, Now: e.config.Now()}
	d.SkipIDs(eventlog.MaxFrameEvents, eventlog.ReasonDamage)
	return cmp.Or(d.Broken, log.CommitToFile(&batch))
}
