package props_test

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A view is the queue now, or at a past point.
type view interface {
	Get(context.Context, int64) (queue.Job, error)
	List(context.Context, queue.Filter) iter.Seq2[queue.Job, error]
	Stats(context.Context) (queue.Stats, error)
	Settings(context.Context) (queue.Settings, error)
}

func (m *machine) checkAnswers(when string, v view, want *model, seq int64) {
	m.checkList(when, v, want, queue.Filter{})
	m.checkStats(when, v, want, seq)
	m.checkSettings(when, v, want)
}

// ask puts random questions. The check after each action draws none, which would hinder shrinking.
func (m *machine) ask() {
	m.checkQuestions("now", m.q, m.model)
	m.checkHistory(drawAnyID(m.t, m.model))
	m.checkErrors()
	m.explain()
}

func (m *machine) checkQuestions(when string, v view, want *model) {
	m.checkGet(when, v, want, drawAnyID(m.t, want))
	for range 3 {
		m.checkList(when, v, want, drawFilter(m.t, want))
	}
}

func (m *machine) checkGet(when string, v view, model *model, id int64) {
	what := fmt.Sprintf("%s: Get(%d)", when, id)
	got, err := v.Get(m.ctx, id)
	want, wantErr := model.find(id)
	m.expectError(what, err, wantErr)
	if err == nil {
		m.expectJob(what, got, want.Job)
	}
}

func (m *machine) checkList(when string, v view, model *model, filter queue.Filter) {
	what := when + ": List"
	got, err := collect(v.List(m.ctx, filter))
	m.must(what, err)
	want := model.list(filter)
	if gotIDs, wantIDs := idsOf(got), idsOf(want); !slices.Equal(gotIDs, wantIDs) {
		m.fail("%s(%+v) has jobs %v, want %v", what, filter, gotIDs, wantIDs)
	}
	for i := range got {
		m.expectJob(fmt.Sprintf("%s: job %d", what, got[i].ID), got[i], want[i])
	}
}

func idsOf(jobs []queue.Job) (ids []int64) {
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return ids
}

func (m *machine) expectJob(what string, got, want queue.Job) {
	m.checkUID(&got)
	got.LastError = fitted(got.LastError, want.LastError)
	expect(m, what, got, want)
}

func (m *machine) checkStats(when string, v view, model *model, seq int64) {
	what := when + ": Stats"
	got, err := v.Stats(m.ctx)
	m.must(what, err)
	want := model.stats()
	expect(m, what+".Seq", got.Seq, seq)
	m.expectCounts(what, got.Counts, want.Counts)
	names := slices.Sorted(maps.Keys(want.Queues))
	expect(m, what+".Queues", slices.Sorted(maps.Keys(got.Queues)), names)
	for _, name := range names {
		m.expectCounts(what+".Queues."+name, got.Queues[name], want.Queues[name])
	}
}

func (m *machine) expectCounts(what string, got, want queue.Counts) {
	// Run times are summed in whole microseconds.
	if time.Duration(got.MeanRun-want.MeanRun).Abs() <= 2*time.Microsecond {
		got.MeanRun = want.MeanRun
	}
	expect(m, what, got, want)
}

// checkHistory compares a job's history with both the log and the model.
func (m *machine) checkHistory(id int64) {
	what := fmt.Sprintf("History(%d)", id)
	got, err := m.q.History(m.ctx, id)
	j, wantErr := m.model.find(id)
	m.expectError(what, err, wantErr)
	if err != nil {
		return
	}
	var events []queue.Event
	for _, change := range got {
		events = append(events, change.Event)
	}
	expect(m, what+" against the log: events", events, m.logged(func(e queue.Event) bool { return e.Job == id }))
	for i, want := range j.history[:min(len(got), len(j.history))] {
		e := &got[i].Event
		// The model knows nothing of how events are numbered, grouped and sent.
		e.Seq, e.Prev, e.Continued, e.Request, e.WorkerID, e.Version = 0, 0, false, "", "", ""
		e.Duplicates, e.Seed = nil, 0
		m.checkUID(&got[i].Job)
		e.Subject = 0 // Any cancelled parent will do, which the audit checks.
		e.Error, got[i].Job.LastError = fitted(e.Error, want.Error), fitted(got[i].Job.LastError, want.Job.LastError)
	}
	expect(m, what, got, j.history)
}

// checkUID sees that a job always has one UID, which no other has, and then blanks it.
func (m *machine) checkUID(j *queue.Job) {
	for id, uid := range m.uids {
		if (id == j.ID) != (uid == j.UID) || j.UID == "" {
			m.fail("job %d has had the UID of job %d, or none, or another than before", j.ID, id)
		}
	}
	m.uids[j.ID] = j.UID
	j.UID = ""
}

// checkTotals sees that the counters have forgotten nothing, whatever was pruned or restarted.
func (m *machine) checkTotals() {
	got, err := m.q.Measurements(m.ctx)
	m.must("Measurements", err)
	finishes := map[finish]int64{}
	for _, t := range got.Tasks {
		finishes[finish{t.Queue, t.Task, queue.Succeeded}] = t.Succeeded
		finishes[finish{t.Queue, t.Task, queue.Dead}] = t.Dead
		finishes[finish{t.Queue, t.Task, queue.Cancelled}] = t.Cancelled
	}
	maps.DeleteFunc(finishes, func(_ finish, n int64) bool { return n == 0 })
	maps.DeleteFunc(got.Failures, func(_ queue.Cause, n int64) bool { return n == 0 })
	expect(m, "the counts of finished jobs", finishes, m.model.finishes)
	expect(m, "the counts of failures", got.Failures, m.model.causes)
}
