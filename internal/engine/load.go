package engine

import (
	"context"
	"errors"
	"math"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// load opens the file, restores the last checkpoint and replays from there.
func (e *Engine) load() error {
	open := eventlog.Open
	if e.config.ReadOnly {
		open = eventlog.OpenReadOnly
	}
	log, err := open(e.config.Path)
	if err != nil {
		return err
	}
	if e.id != "" && log.ID() != e.id {
		return errors.Join(eventlog.ErrMoved, log.Close())
	}
	live, err := e.restore(log)
	if err != nil && e.config.ReadOnly && log.Stale() {
		err = eventlog.ErrLocked // What looked like damage was a writer at work.
	}
	if err != nil {
		return errors.Join(err, log.Close())
	}
	if e.id == "" {
		e.id = log.ID()
	}
	e.log.Store(log)
	e.live, e.workers = live, newRoster(live)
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
	return live, replay(context.Background(), log, live, math.MaxInt64, func() error {
		if e.config.ReadOnly || live.SinceCheckpoint() < replayPage {
			return nil
		}
		var batch eventlog.Batch
		if err := live.Checkpoint(&batch); err != nil {
			return err
		}
		return log.Commit(&batch)
	})
}

// One read of the file covers at most this much of the log.
const (
	replayPage = 32 << 10
	pageBytes  = 4 << 20
)

// replay applies the events after live's, up to the one numbered last, calling
// between after each page.
func replay(ctx context.Context, log *eventlog.Log, live *projection.Live, last int64, between func() error) error {
	for more := true; more && live.Seq() < last; {
		more = false
		err := log.Read(func(r *eventlog.Reader) error {
			end := live.Seq() + replayPage
			for event, err := range r.Events(live.Seq() + 1) {
				if err != nil || event.Seq > last {
					return err
				}
				if err := live.Apply(event, r); err != nil {
					return err
				}
				if more = event.Seq >= end || r.BytesRead() > 16*pageBytes; more {
					break
				}
			}
			return nil
		})
		if err == nil {
			err = errors.Join(ctx.Err(), between())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
