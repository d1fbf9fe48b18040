package cluster

import (
	"errors"
	"log/slog"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

// copyFromLeader takes the events that the stream lacks, or no longer has, from the
// leader's file. If it cannot finish now, a later call goes on.
func (f *follower) copyFromLeader() error {
	s := f.peers.snapshot()
	if s.leader == nil {
		if s.sinceLeader > silentBeats {
			f.waiting.warn("waiting for a server that has the cluster's history; start one whose file is whole", errors.New("the stream holds only its end"))
		}
		return nil
	}
	// The leader's file holds at least this much, and from now on the stream is kept from here.
	from := s.leader.Saved
	if err := f.save(from, true); err != nil {
		return err
	}
	f.config.Log(slog.LevelInfo, "rewindq: copying the cluster's history from its leader")
	var broken error
	err := f.engine.Load().IngestKept(f.ctx, func(yield func(*eventlog.Event, error) bool) {
		leader := backend.New[queue.Queue](f.relay, f.config)
		for event, err := range leader.Events(f.ctx, f.head, queue.Kept()) { // The file's last event is compared.
			broken = err
			if !yield(&event, err) || err != nil {
				return
			}
		}
	})
	switch {
	case err == nil:
		err = f.save(from, false)
	case broken == nil:
		return f.ingestError(err)
	default:
		if f.ctx.Err() == nil {
			f.waiting.warn("the copy broke off, and will go on", broken)
		}
		err = f.reopenFile()
	}
	if err != nil {
		return err
	}
	return f.resume()
}
