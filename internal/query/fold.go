package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/store"
)

// foldEvents bounds the queue's own events that one fold deletes.
const foldEvents = 16 << 10

var ownKinds = ^archive.KindsOf(eventlog.Enqueued, eventlog.Unblocked, eventlog.Claimed, eventlog.Succeeded, eventlog.Failed,
	eventlog.Retried, eventlog.Dead, eventlog.Released, eventlog.Cancelled, eventlog.Noted)

// A foldPlan sorts the queue's own old events into those that still count and those that can go.
// The first stay where they are, so that a replay meets each setting in its place.
type foldPlan struct {
	now          time.Time
	seen         int
	last         int64 // the Seq of the last seen
	foldedBefore int64 // where the last fold ended
	kept         map[int64]bool
	sources      map[settings.Subject]*source
	resumed      map[string]int64 // the latest such event of each queue
	settled      map[int64]int64  // the job of each such event
	pruned       []eventlog.IDRange
}

// A source is the latest event on a subject.
type source struct {
	seq    int64
	unsets bool
	per    time.Duration // of its rate
	// needed is set if it has replaced an event that must stay.
	needed bool
}

// PlanFold returns a pruned event with Folded, Kept and Pruned set, for the queue's own events up to
// the one numbered last. It also returns the number of events that this deletes. Nothing may be pruned meanwhile.
func PlanFold(ctx context.Context, s Source, last int64) (fold eventlog.Event, deleted int, _ error) {
	p := foldPlan{now: s.Now(), kept: map[int64]bool{}, sources: map[settings.Subject]*source{}, resumed: map[string]int64{}, settled: map[int64]int64{}}
	errEnough := errors.New("enough for one fold")
	err := Reads(s).ScanOf(ctx, store.Selection{First: 1, Last: last, Kinds: ownKinds}, func(e *eventlog.Event) error {
		if mayStay := len(p.kept) + len(p.sources) + len(p.settled); p.seen-mayStay >= foldEvents {
			return errEnough
		}
		if e.Job == 0 {
			p.add(e)
		}
		return nil
	}, nil)
	if err != nil && !errors.Is(err, errEnough) {
		return fold, 0, err
	}
	if err := s.View(p.finish); err != nil || p.last < p.foldedBefore {
		return fold, 0, err
	}
	fold = eventlog.Event{Kind: eventlog.Pruned, Folded: p.last + 1, Pruned: eventlog.UnionOf(p.pruned)}
	for seq, job := range p.settled {
		if !fold.Pruned.Has(job) {
			p.kept[seq] = true
		}
	}
	for _, seq := range slices.Sorted(maps.Keys(p.kept)) {
		fold.Kept.Add(seq)
	}
	return fold, p.seen - len(p.kept), nil
}

func (p *foldPlan) add(e *eventlog.Event) {
	p.seen++
	p.last = e.Seq
	switch e.Kind {
	case eventlog.ScheduleSkipped:
	case eventlog.Settled:
		p.settled[e.Seq] = e.Subject
	case eventlog.Resumed:
		p.resumed[e.Queue] = e.Seq
	case eventlog.Pruned:
		if e.Folded != 0 {
			break // The latest fold repeats all that it holds.
		}
		p.pruned = append(p.pruned, e.Pruned...)
		if e.Reason == eventlog.ReasonSalvage {
			p.kept[e.Seq] = true
		}
	default:
		if !settings.IsSetting(e.Kind) {
			p.kept[e.Seq] = true
		}
	}
	for _, subject := range settings.SubjectsOf(e) {
		next := &source{seq: e.Seq, unsets: settings.Unsets(e), per: e.Limit.Per.Duration()}
		// A replay needs a rate for as long as the starts under it count.
		if old := p.sources[subject]; old != nil && (old.needed || p.now.Sub(e.Time) < old.per) {
			p.kept[old.seq] = true
			next.needed = true
		}
		p.sources[subject] = next
	}
}

func (p *foldPlan) finish(v *View) error {
	for _, source := range p.sources {
		if !source.unsets || source.needed || source.seq == v.Live.Settings.Last {
			p.kept[source.seq] = true
		}
	}
	for queue, seq := range p.resumed {
		if v.Live.HasJobs(queue) { // Their waits count from it.
			p.kept[seq] = true
		}
	}
	earlier, err := v.lastFold()
	p.pruned = append(p.pruned, earlier.Pruned...)
	p.foldedBefore = earlier.Folded
	return err
}

// lastFold unlocks the view, and returns the latest event that has folded others, or the zero event.
func (v *View) lastFold() (fold eventlog.Event, err error) {
	seq := v.Live.LastFold
	v.Unlock()
	if seq != 0 {
		err = v.Event(seq, &fold)
	}
	return fold, err
}
