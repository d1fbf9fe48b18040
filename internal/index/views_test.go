package index

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// searchAll answers as Next and Throttled should, from the jobs alone.
func (r *rig) searchAll(w *Worker, load Load) (next *Job, throttled bool) {
	var suspect *Job
	for _, job := range r.Jobs.Values() {
		if job.place != due || !r.takes(w, job.route()) {
			continue
		}
		s := r.Standing(job.ID)
		if s.Paused || s.KeyAhead > 0 || len(s.KeyRunning) > 0 {
			continue
		}
		if !s.KeyRateEnd.IsZero() || !s.QueueFull && !s.QueueRateEnd.IsZero() {
			throttled = true
			continue
		}
		best := &next
		switch {
		case s.QueueFull, s.Suspicion != Trusted && load == MaybeSuspect:
			continue
		case s.Suspicion != Trusted && load == Idle:
			best = &suspect
		}
		if *best == nil || claimedSooner(job, *best) {
			*best = job
		}
	}
	if suspect != nil {
		return suspect, throttled
	}
	return next, throttled
}

func TestNarrowViewsGiveTheSameAnswers(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	name := func(n int) string { return fmt.Sprint(random.IntN(n)) }
	for i := range 2 * maxSkipped {
		r.set(eventlog.Event{Kind: eventlog.Announced, Spec: eventlog.Spec{Task: fmt.Sprint("unserved", i)}})
		r.enqueue(eventlog.Spec{Queue: "unserved", Task: fmt.Sprint("unserved", i), Priority: 9})
	}
	workers := []*Worker{
		{Tasks: map[string]bool{"0": true, "1": true}},
		{Tasks: map[string]bool{"0": true, "1": true}},
		{Tasks: map[string]bool{"1": true, "2": true}, Queues: map[string]bool{"0": true, "1": true}},
		{Tasks: map[string]bool{"3": true}, Queues: map[string]bool{"2": true}},
	}
	for step := range 6000 {
		queue := eventlog.Spec{Queue: name(3)}
		switch n := random.IntN(100); {
		case n < 25:
			r.enqueue(eventlog.Spec{Queue: name(3), Task: name(5), Key: []string{"", name(9)}[n%2], Priority: random.IntN(3)})
		case n < 30:
			limit := eventlog.Limit{Concurrency: random.IntN(3), Rate: random.IntN(3), Per: eventlog.Seconds(time.Second)}
			r.set(eventlog.Event{Kind: eventlog.LimitSet, Spec: queue, Limit: limit, PerKey: n%2 == 0})
		case n < 31:
			r.set(eventlog.Event{Kind: eventlog.Paused, Spec: queue})
		case n < 36:
			r.set(eventlog.Event{Kind: eventlog.Resumed, Spec: queue})
		case step%1000 == 500:
			r.set(eventlog.Event{Kind: eventlog.Announced, Spec: eventlog.Spec{Task: name(4)}})
		case n < 80 && len(r.Claims()) > 0:
			job, _ := r.Jobs.Get(r.Claims()[0].Job)
			if job.Attempts == 1 && n%3 == 0 {
				r.apply(job, eventlog.Event{Kind: eventlog.Failed, Cause: eventlog.CauseLost}, eventlog.Event{Kind: eventlog.Retried})
			} else {
				r.apply(job, eventlog.Event{Kind: eventlog.Succeeded})
				r.Jobs.Delete(job.ID)
			}
		}
		r.now = r.now.Add(50 * time.Millisecond)
		r.Advance(r.now)
		w, load := workers[random.IntN(len(workers))], Load(random.IntN(3))
		want, throttled := r.searchAll(w, load)
		if got := r.Next(w, load, new(time.Time)); got != want || r.Throttled(w) != throttled {
			t.Fatalf("step %d: got %+v, want %+v; throttled is %t, want %t", step, got, want, r.Throttled(w), throttled)
		}
		if want != nil {
			r.apply(want, eventlog.Event{Kind: eventlog.Claimed})
		}
	}
	expect.Equal(t, "the narrow views, of which workers that are alike share one", len(r.views.narrow), 3)
}

func TestAViewIsDroppedOnceItGoesUnused(t *testing.T) {
	r := newRig(t)
	for i := range 2 * maxSkipped {
		r.enqueue(eventlog.Spec{Queue: fmt.Sprint(i)})
	}
	stays, leaves := &Worker{Queues: map[string]bool{"a": true}}, &Worker{Queues: map[string]bool{"b": true}}
	left := r.enqueue(eventlog.Spec{Queue: "b"})
	r.Next(leaves, Busy, nil)
	for range 2000 {
		r.enqueue(eventlog.Spec{Queue: "a"})
		r.apply(r.Next(stays, Busy, nil), eventlog.Event{Kind: eventlog.Claimed})
	}
	expect.Equal(t, "the narrow views", len(r.views.narrow), 1)
	expect.Equal(t, "the lanes that the worker searches", r.views.of(stays).ready.Len(), 0)
	expect.Equal(t, "the views of the other's lane", len(left.lane.views), 0)
	expect.Equal(t, "the other's next job", r.Next(leaves, Busy, nil).ID, left.ID)
}

func TestAWorkerStopsLookingAtOthersThrottledQueues(t *testing.T) {
	r := newRig(t)
	for i := range 2 * maxSkipped {
		spec := eventlog.Spec{Queue: fmt.Sprint(i), Key: fmt.Sprint(i)}
		r.set(eventlog.Event{Kind: eventlog.LimitSet, Spec: spec, Limit: eventlog.Limit{Rate: 1, Per: eventlog.Seconds(time.Hour)}, PerKey: i%2 == 0})
		r.apply(r.enqueue(spec), eventlog.Event{Kind: eventlog.Claimed}, eventlog.Event{Kind: eventlog.Released})
	}
	w := &Worker{Queues: map[string]bool{"other": true}}
	expect.Equal(t, "throttled", r.Throttled(w), false)
	expect.Equal(t, "what the worker searches", len(r.views.of(w).throttled), 0)
	expect.Equal(t, "throttled, for a worker of every queue", r.Throttled(&Worker{}), true)
}
