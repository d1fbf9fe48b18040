package salvage

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
)

// Finish completes the losses, and returns the events that end the new log.
func (s *Salvage) Finish(now time.Time) []eventlog.Event {
	m := repairer{Salvage: s, now: now, seq: max(s.scan.Last, s.checkpoint.Seq)}
	if s.checkpoint.Seq > s.scan.Last {
		s.Events = append(s.Events, eventlog.IDRange{First: s.scan.Last + 1, Last: m.seq})
	}
	closing := eventlog.Event{Kind: eventlog.Pruned, Reason: eventlog.ReasonSalvage, Horizon: s.scan.Horizon}
	lastLost, pruned := s.lastLost(), s.scan.Pruned
	known := slices.Sorted(maps.Keys(s.jobs))
	for id := int64(1); id <= s.highestJob; id++ {
		if len(pruned) > 0 && id >= pruned[0].First {
			id, pruned = max(id-1, pruned[0].Last), pruned[1:]
		} else if next := s.firstPossibleJob(id, known); next > id {
			id = next - 1
		} else if !m.conclude(id, lastLost) {
			closing.Pruned.Add(id)
		}
	}
	s.Settings = s.Settings || s.lacksKeptSetting() || s.checkpoint.Settings.Last > s.lastSetting || lastLost > max(s.lastSetting, s.checkpoint.Seq)
	if s.None() && !s.dropped {
		return m.events
	}
	// Each event that is lost without a trace may have given out an id.
	unseen := s.scan.MoreAtMost
	for _, lost := range s.Events {
		unseen += max(lost.Last-max(lost.First-1, s.lastEnqueue, s.checkpoint.Seq), 0)
	}
	if s.scan.Horizon > max(s.lastEnqueue, s.checkpoint.Seq) {
		unseen += s.EarlierEvents
	}
	closing.NextJob = s.highestJob + 1 + unseen
	if unseen > 0 {
		s.JobsFrom, closing.Subject = s.highestJob+1, s.highestJob+1
	}
	if s.dropped || len(s.Events) > 0 {
		closing.Horizon = m.seq + 1
	}
	m.emit(closing)
	return m.events
}

// firstPossibleJob returns id, unless that lies in a run of ids which a restore skipped, and
// whose event is lost. Jobs can be missing only from the ends of such a run, one for each lost event.
func (s *Salvage) firstPossibleJob(id int64, known []int64) int64 {
	i, _ := slices.BinarySearch(known, id)
	before, after := int64(0), s.highestJob
	if i > 0 {
		before = known[i-1]
	}
	if i < len(known) {
		after = known[i]
	}
	if after-before < rules.BlindSkip {
		return id
	}
	lost := s.Events.Len() + s.EarlierEvents
	if id <= before+lost {
		return id
	}
	return max(id, after-lost)
}

// lastLost returns a Seq after which no event is lost.
func (s *Salvage) lastLost() int64 {
	switch {
	case s.EndUnknown:
		return math.MaxInt64
	case len(s.Events) > 0:
		return s.Events[len(s.Events)-1].Last
	case s.EarlierEvents > 0:
		return s.scan.Horizon - 1
	}
	return 0
}

// A repairer adds events to a salvaged log.
type repairer struct {
	*Salvage
	now    time.Time
	seq    int64
	events []eventlog.Event
}

func (m *repairer) emit(e eventlog.Event) *eventlog.Event {
	m.seq++
	e.Seq, e.Time = m.seq, m.now
	m.events = append(m.events, e)
	return &m.events[len(m.events)-1]
}

func (m *repairer) add(id int64, t *trace, e eventlog.Event) {
	e.Job, e.Prev = id, t.keptAt
	t.follow(m.emit(e))
}

// conclude brings a job to its last known state, and reports whether it is in the new queue.
func (m *repairer) conclude(id, lastLost int64) bool {
	t := m.jobs[id]
	if t == nil {
		t = &trace{}
		m.jobs[id] = t
	}
	row, pruned := m.checkpointed(id)
	sureUpTo := t.knownAt
	if row.ID != 0 {
		sureUpTo = max(sureUpTo, m.checkpoint.Seq)
	}
	if row.Last > t.knownAt {
		t.known, t.knownAt = row.State, row.Last
	}
	if t.kept == "" {
		if t.known.Finished() && !pruned {
			m.FinishedJobs.Add(id)
		} else if !pruned {
			m.Jobs.Add(id)
		}
		return false
	}
	broken := t.knownAt > t.keptAt
	for e := t.nextStep(m.now); e.Kind != ""; e = t.nextStep(m.now) {
		m.add(id, t, e)
	}
	if t.kept == projection.Waiting {
		m.endWait(id, t)
	}
	if t.kept.Finished() && broken && !m.Cancelled.Has(id) {
		m.Mended.Add(id)
	} else if !t.kept.Finished() && (broken || lastLost > sureUpTo) {
		m.MayRunAgain.Add(id)
	}
	return true
}

// nextStep returns an event that leads towards the state in which the job is known to
// have finished, or out of a state in which it is known not to have stayed.
func (t *trace) nextStep(now time.Time) eventlog.Event {
	const why = eventlog.ReasonSalvage
	switch {
	case t.kept == projection.Failed && t.known == projection.Dead:
		return eventlog.Event{Kind: eventlog.Dead, Reason: why}
	case t.kept == projection.Failed, t.kept != t.known && (t.kept == projection.Dead || t.kept == projection.Cancelled):
		return eventlog.Event{Kind: eventlog.Retried, Reason: why, RunAt: now, Waiting: t.known == projection.Waiting}
	case t.kept == projection.Waiting && t.known != projection.Waiting && t.known != projection.Cancelled:
		return eventlog.Event{Kind: eventlog.Unblocked}
	case t.kept.Finished() || !t.known.Finished():
		return eventlog.Event{}
	case t.known == projection.Cancelled:
		return eventlog.Event{Kind: eventlog.Cancelled, Reason: why}
	case t.kept != projection.Running:
		return eventlog.Event{Kind: eventlog.Claimed, Attempt: t.attempts + 1, Worker: string(why), WorkerID: string(why)}
	case t.known == projection.Succeeded:
		return eventlog.Event{Kind: eventlog.Succeeded, Attempt: t.attempts, Result: t.result}
	}
	return eventlog.Event{Kind: eventlog.Failed, Attempt: t.attempts, Cause: eventlog.CauseLost, Error: "how this attempt ended was lost in damage to the queue"}
}

// endWait leaves no job waiting for what has happened, or never will. Its parents have been concluded.
func (m *repairer) endWait(id int64, t *trace) {
	done, stuck := true, false
	for _, parentID := range t.parents {
		parent := m.jobs[parentID]
		done = done && parent != nil && parent.known == projection.Succeeded
		stuck = stuck || parent == nil || parent.kept == "" || parent.kept == projection.Cancelled
	}
	if done {
		m.add(id, t, eventlog.Event{Kind: eventlog.Unblocked})
	} else if stuck {
		m.add(id, t, eventlog.Event{Kind: eventlog.Cancelled, Reason: eventlog.ReasonSalvage})
		m.Cancelled.Add(id)
	}
}
