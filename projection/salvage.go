package projection

import (
	"encoding/json"
	"errors"

	"github.com/rewindq/rewindq/eventlog"
)

// Losses says what a salvage could not save. Every job that it does not name is as it was,
// except that a lost event may have been the retry of a dead or cancelled one.
type Losses struct {
	// Events are the lost events from the horizon on, and EarlierEvents counts those before it.
	Events        eventlog.IDSet `json:"lost_events"`
	EarlierEvents int64          `json:"lost_earlier_events"`
	// EndUnknown means that the latest events may be lost too, and nothing says how many.
	EndUnknown bool `json:"end_unknown"`

	// Jobs are gone, and may not have run.
	Jobs eventlog.IDSet `json:"lost_jobs"`
	// FinishedJobs are gone, but are known to have finished.
	FinishedJobs eventlog.IDSet `json:"lost_finished_jobs"`
	// JobsFrom, unless it is 0, is the id from which further jobs may be gone without a trace.
	JobsFrom int64 `json:"lost_jobs_from"`
	// MayRunAgain are unfinished in the new queue, though a lost event may have finished them.
	MayRunAgain eventlog.IDSet `json:"may_run_again"`
	// Mended have lost part of their histories, and perhaps their results, but not their states.
	Mended eventlog.IDSet `json:"mended"`
	// Cancelled were waiting for a job that is gone or cancelled.
	Cancelled eventlog.IDSet `json:"cancelled"`
	// Settings means that a change to a pause, limit, schedule, schema or the retention may be lost.
	Settings bool `json:"settings_in_doubt"`
}

// None reports whether all was saved.
func (l *Losses) None() bool {
	return len(l.Events)+len(l.Jobs)+len(l.FinishedJobs)+len(l.MayRunAgain)+len(l.Mended)+len(l.Cancelled) == 0 &&
		l.EarlierEvents == 0 && !l.EndUnknown && !l.Settings
}

// A Salvage makes a log that replays out of a queue's remains. It keeps each job's
// events up to the first that is lost, and then adds events that lead to the state
// which later ones, or the checkpoint, show the job to have reached.
type Salvage struct {
	Losses
	remains    *eventlog.Remains
	checkpoint *Live // empty if it cannot be read
	jobs       map[int64]*trace
	keys       map[taskKey]bool // idempotent

	lastJob, highestJob, lastEnqueue, lastSetting int64
	dropped                                       bool // some event that was found
}

// A trace is what is known of a job.
type trace struct {
	kept, known     State // where its kept events lead, if any, and where it really was last
	keptAt, knownAt int64
	attempts        int
	parents         []int64
	result          json.RawMessage // if its success was not kept
}

// NewSalvage begins a salvage.
func NewSalvage(remains *eventlog.Remains) *Salvage {
	s := &Salvage{remains: remains, jobs: map[int64]*trace{}, keys: map[taskKey]bool{}}
	s.Events, s.EarlierEvents, s.EndUnknown = remains.Lost, remains.LostEarlier, remains.MoreAtMost > 0
	err := remains.Read(func(r *eventlog.Reader) (err error) {
		s.checkpoint, err = Restore(r)
		return err
	})
	if err != nil {
		s.checkpoint = NewLive()
	}
	s.highestJob = s.checkpoint.lastJob
	return s
}

// checkpointed returns a job's row, or the zero row if the checkpoint cannot tell.
func (s *Salvage) checkpointed(id int64) (row Row, pruned bool) {
	if id > s.checkpoint.lastJob {
		return Row{}, false
	}
	err := s.remains.Read(func(r *eventlog.Reader) (err error) {
		row, err = s.checkpoint.Row(id, r)
		return err
	})
	if err != nil {
		return Row{}, errors.Is(err, ErrNotFound)
	}
	return row, false
}

// Keep takes the next event that was found, and reports whether it goes into the new log. It may change it.
func (s *Salvage) Keep(e *eventlog.Event) bool {
	if e.Job == 0 {
		s.highestJob = max(s.highestJob, e.NextJob-1)
		if isSetting(e.Kind) {
			s.Settings = s.Settings || e.Prev != s.lastSetting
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
	if key := (taskKey{e.Task, e.Idempotent}); s.keys[key] { // A pruned job has come back.
		e.Idempotent = ""
	} else if key.key != "" {
		s.keys[key] = true
	}
}

// follow moves the job on by e, if e can happen to it.
func (t *trace) follow(e *eventlog.Event) bool {
	next, err := t.kept.after(e)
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
func stateShownBy(e *eventlog.Event) State {
	for _, before := range states {
		if after, err := before.after(e); err == nil {
			return after
		}
	}
	return ""
}
