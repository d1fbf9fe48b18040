// Package salvage finds the events that are left in a damaged file, and makes a log of them that replays.
package salvage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// A Salvage makes a log that replays out of a queue's scan. It keeps each job's
// events up to the first that is lost, and then adds events that lead to the state
// which later ones, or the checkpoint, show the job to have reached.
type Salvage struct {
	projection.Losses
	scan       *Scan
	checkpoint *checkpoint.Live // empty if it cannot be read
	jobs       map[int64]*trace
	ownEvents  map[int64]bool         // the Seqs of those that were found
	keys       map[index.TaskKey]bool // idempotent

	lastJob, highestJob, lastEnqueue, lastSetting int64
	dropped                                       bool // some event that was found
}

// A trace is what is known of a job.
type trace struct {
	kept, known     projection.State // where its kept events lead, if any, and where it really was last
	keptAt, knownAt int64
	attempts        int
	parents         []int64
	result          json.RawMessage // if its success was not kept
}

// newSalvage begins a salvage.
func newSalvage(scan *Scan) *Salvage {
	s := &Salvage{scan: scan, jobs: map[int64]*trace{}, keys: map[index.TaskKey]bool{}, ownEvents: map[int64]bool{}}
	s.Events, s.EarlierEvents, s.EndUnknown = scan.Lost, scan.LostEarlier, scan.MoreAtMost > 0
	err := scan.Read(func(r *store.Reader) (err error) {
		s.checkpoint, err = checkpoint.Restore(archive.Reader{Reader: r})
		return err
	})
	if err != nil {
		s.checkpoint = checkpoint.New()
	}
	s.highestJob = s.checkpoint.LastJob
	return s
}

// checkpointed returns a job's row, or the zero row if the checkpoint cannot tell.
func (s *Salvage) checkpointed(id int64) (row index.Row, pruned bool) {
	if id > s.checkpoint.LastJob {
		return index.Row{}, false
	}
	err := s.scan.Read(func(r *store.Reader) (err error) {
		row, err = s.checkpoint.Row(id, archive.Reader{Reader: r})
		return err
	})
	if err != nil {
		return index.Row{}, errors.Is(err, errs.ErrNotFound)
	}
	return row, false
}

// Keep takes the next event that was found, and reports whether it goes into the new log. It may change it.
func (s *Salvage) Keep(e *eventlog.Event) bool {
	if e.Job == 0 {
		s.highestJob = max(s.highestJob, e.NextJob-1)
		s.ownEvents[e.Seq] = true
		if settings.IsSetting(e.Kind) {
			s.Settings = s.Settings || e.Prev != s.lastSetting && !s.scan.Folded.Has(e.Prev)
			e.Prev, s.lastSetting = s.lastSetting, e.Seq
		}
		return true
	}
	t := s.jobs[e.Job]
	if t == nil {
		t = &trace{}
		s.jobs[e.Job], s.highestJob = t, max(s.highestJob, e.Job)
	}
	keep := e.Prev == t.keptAt && (e.Kind != eventlog.Enqueued || s.admit(e)) && t.follow(e)
	if keep {
		s.takeKey(e)
		t.known, t.knownAt = t.kept, e.Seq
	} else {
		s.dropped = true
		if e.Kind != eventlog.Noted {
			t.known, t.knownAt, t.result = stateShownBy(e), e.Seq, e.Result
		}
	}
	return keep
}

// admit reports whether a job can be in the new queue.
func (s *Salvage) admit(enqueued *eventlog.Event) bool {
	if _, pruned := s.checkpointed(enqueued.Job); pruned || enqueued.Job <= s.lastJob {
		return false
	}
	s.lastJob, s.lastEnqueue = enqueued.Job, enqueued.Seq
	return true
}

// takeKey leaves each idempotency key to its first job.
func (s *Salvage) takeKey(e *eventlog.Event) {
	if key := (index.TaskKey{Task: e.Task, Key: e.Idempotent}); s.keys[key] { // A pruned job has come back.
		e.Idempotent = ""
	} else if key.Key != "" {
		s.keys[key] = true
	}
}

// follow moves the job on by e, if e can happen to it.
func (t *trace) follow(e *eventlog.Event) bool {
	next, err := t.kept.After(e)
	if err != nil {
		return false
	}
	t.kept, t.keptAt = next, e.Seq
	switch e.Kind {
	case eventlog.Enqueued:
		t.parents = e.After
	case eventlog.Claimed:
		t.attempts++
	case eventlog.Released:
		t.attempts--
	}
	return true
}

// stateShownBy returns the state that e leads to, from whichever it can.
func stateShownBy(e *eventlog.Event) projection.State {
	for _, before := range append(projection.States(), "") {
		if after, err := before.After(e); err == nil {
			return after
		}
	}
	return ""
}

// Run passes add the events of a new queue, which holds what can be saved of the one at path.
func Run(ctx context.Context, path string, add func(*eventlog.Event) error) (projection.Losses, error) {
	scan, err := ScanFile(ctx, path)
	if err != nil {
		return projection.Losses{}, err
	}
	defer scan.Close()
	s := newSalvage(scan)
	for event, err := range scan.Events() {
		if err == nil && s.Keep(event) {
			err = add(event)
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return projection.Losses{}, err
		}
	}
	for _, event := range s.Finish(time.Now().UTC()) {
		if err := add(&event); err != nil {
			return projection.Losses{}, err
		}
	}
	return s.Losses, nil
}

// lacksKeptSetting reports whether a setting that a fold has kept may be lost. The chain of settings has gaps there, and cannot tell.
func (s *Salvage) lacksKeptSetting() bool {
	needed := s.scan.Kept.All()
	if s.checkpoint.Seq > 0 {
		needed = maps.Values(s.checkpoint.Settings.Sources)
	}
	for seq := range needed {
		if !s.ownEvents[seq] {
			return true
		}
	}
	return false
}
