package props_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

// A moment is a copy of the model, taken just after the queue was found to agree with it.
type moment struct {
	*model
	seq int64
	// oneCommand is set if the events since the moment before stand or fall together.
	oneCommand bool
}

func (m *machine) remember(news []queue.Event) {
	all := func(events []queue.Event, is func(queue.Event) bool) bool {
		return !slices.ContainsFunc(events, func(e queue.Event) bool { return !is(e) })
	}
	batch := all(news, func(e queue.Event) bool { return e.Kind == queue.EventEnqueued && e.Schedule == "" })
	failure := len(news) == 2 && news[0].Kind == queue.EventFailed
	cascade := len(news) > 1 && all(news[1:], func(e queue.Event) bool { return e.Kind == queue.EventUnblocked || e.Reason == queue.ReasonParent })
	m.past = append(m.past, moment{m.model.clone(), m.seq(), batch || failure || cascade})
}

// lookBack asks again what the queue answered at some moment, by seq and by time.
func (m *machine) lookBack() {
	i := len(m.past) - 1 - rapid.IntRange(0, len(m.past)-1).Draw(m.t, "moments back")
	m.lookAtSeq(m.past[i].seq)
	if !m.setBack { // After that, a time can name several moments.
		m.lookAtTime(m.past[i].now.Add(pick(m.t, "offset", 0, -time.Nanosecond, time.Second)))
	}
}

func (m *machine) lookAtSeq(seq int64) {
	// The first moment with a seq has the time of that event, which decides what was due.
	i := slices.IndexFunc(m.past, func(then moment) bool { return then.seq == seq })
	point := seq
	next := slices.IndexFunc(m.past, func(then moment) bool { return then.seq > seq })
	if next >= 0 && m.past[next].oneCommand && seq >= m.horizon { // Pruning can delete a command's bounds.
		point += rapid.Int64Range(0, m.past[next].seq-seq-1).Draw(m.t, "events into the next command")
	}
	m.checkPast(fmt.Sprintf("at seq %d", point), queue.AtSeq(point), m.past[i])
}

func (m *machine) lookAtTime(t time.Time) {
	if t.After(m.model.now) {
		t = m.model.now
	}
	then := m.past[0]
	for _, later := range m.past {
		if !later.now.After(t) {
			then = later
		}
	}
	then.model = then.clone()
	then.now = t
	m.checkPast("at "+t.Format(time.RFC3339Nano), queue.AtTime(t), then)
}

func (m *machine) checkPast(when string, point queue.Point, then moment) {
	var past view = m.q.At(point)
	if m.setBack {
		past = timeless{past, then.model}
	}
	if then.seq >= m.horizon {
		m.checkAnswers(when, past, then.model, then.seq)
		m.checkQuestions(when, past, then.model)
		return
	}
	// Below the horizon the queue may refuse, and must never tell part of the truth.
	_, err := collect(past.List(m.ctx, queue.Filter{}))
	m.expectError(when+": List", err, queue.ErrPruned)
	_, err = past.Stats(m.ctx)
	m.expectError(when+": Stats", err, queue.ErrPruned)
	for _, j := range m.model.jobs {
		if _, err := past.Get(m.ctx, j.ID); !errors.Is(err, queue.ErrPruned) {
			m.checkGet(when, past, then.model, j.ID)
		}
	}
}

// timeless takes the model's word for a schedule's next run. At a past point that
// is worked out from the time, which says little once the clock has been set back.
type timeless struct {
	view
	then *model
}

func (v timeless) Settings(ctx context.Context) (queue.Settings, error) {
	got, err := v.view.Settings(ctx)
	for i, s := range got.Schedules {
		if want, isSet := v.then.schedules[s.Name]; isSet {
			got.Schedules[i].NextRun = v.then.status(want).NextRun
		}
	}
	return got, err
}
