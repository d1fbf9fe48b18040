package engine_test

import (
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

func announcement(seq int64, task string) *eventlog.Event {
	return &eventlog.Event{Seq: seq, Kind: eventlog.Announced, Time: time.Unix(seq, 0).UTC(), Spec: eventlog.Spec{Task: task}}
}

// replicaOfTwoEvents returns a way to open a file that holds the announcements of a and b.
func replicaOfTwoEvents(t *testing.T) (open func() *engine.Engine) {
	config := backend.DefaultConfig()
	config.Path, config.Logger = filepath.Join(t.TempDir(), "q.db"), slog.New(slog.DiscardHandler)
	open = func() *engine.Engine {
		e, err := engine.OpenReplica(&config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { e.Close() })
		return e
	}
	if err := store.Create(config.Path); err != nil {
		t.Fatal(err)
	}
	e := open()
	if err := errors.Join(e.Ingest(t.Context(), append(archive.RunOf(announcement(1, "a")), archive.RunOf(announcement(2, "b"))...)), e.Close()); err != nil {
		t.Fatal(err)
	}
	return open
}

func TestAReplicaTakesOnlyWhatContinuesItsFile(t *testing.T) {
	for name, c := range map[string]struct {
		run  codec.Run
		want error
		last int64
	}{
		"what it holds, and more": {append(archive.RunOf(announcement(2, "b")), archive.RunOf(announcement(3, "c"))...), nil, 3},
		"another history":         {append(archive.RunOf(announcement(2, "x")), archive.RunOf(announcement(3, "c"))...), engine.ErrForked, 2},
		"a gap":                   {archive.RunOf(announcement(4, "d")), engine.ErrForked, 2},
		"a run that is cut short": {append(archive.RunOf(announcement(3, "c")), 0, 0), errs.ErrDamaged, 2},
	} {
		open := replicaOfTwoEvents(t)
		e := open()
		if err := errors.Join(e.Ingest(t.Context(), c.run), e.Close()); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
		if last, err := open().Last(); err != nil || last.Seq != c.last {
			t.Errorf("%s: the file ends at event %d (%v), want %d", name, last.Seq, err, c.last)
		}
	}
}

func TestACopyThatBreaksOffLeavesNoCommandInPart(t *testing.T) {
	open, broken := replicaOfTwoEvents(t), errors.New("the leader has gone")
	e := open()
	err := e.IngestKept(t.Context(), func(yield func(*eventlog.Event, error) bool) {
		for seq := int64(3); seq < 2*backend.CheckpointEvery; seq++ {
			event := announcement(seq, "c")
			event.Continued = true
			if !yield(event, nil) {
				return
			}
		}
		yield(nil, broken)
	})
	err = errors.Join(err, e.Close())
	if !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
	if last, err := open().Last(); err != nil || last.Seq != 2 {
		t.Errorf("the file ends at event %d (%v), want 2", last.Seq, err)
	}
}
