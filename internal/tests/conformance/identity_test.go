package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

func TestAJobsUIDIsItsOwn(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		job := q.enqueue("task", nil, queue.Backoff(0, 0))
		var seen []string
		q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error {
			seen = append(seen, job.UID)
			return errBoom
		}))
		q.restart()
		equal(t, "the UID", append(seen, q.get(1).UID), slices.Repeat([]string{job.UID}, 4))

		other := q.openAlso(filepath.Join(t.TempDir(), "other.db")) // It has the same clock, and gives the same id.
		if uid := other.enqueue("task", nil).UID; uid == job.UID || len(uid) != 36 {
			t.Errorf("the UIDs of two queues' jobs are %q and %q", job.UID, uid)
		}
	})
}

func TestARestoredBackupGivesOutNoIDAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		kept := q.enqueue("task", nil)
		backup := filepath.Join(t.TempDir(), "backup.db")
		q.ok(q.Backup(q.ctx, backup))
		content, err := os.ReadFile(backup)
		q.ok(err)
		highest := q.enqueue("task", nil).ID
		for range 2 {
			q.clock.Advance(time.Second)
			path := filepath.Join(t.TempDir(), "restored.db")
			q.ok(os.WriteFile(path, content, 0o600))
			restored := q.openAlso(path)
			q.ok(restored.Compact(q.ctx))
			equal(t, "a kept job's UID", restored.get(1).UID, kept.UID)
			first := restored.enqueue("task", nil).ID
			if first <= highest {
				t.Errorf("the id %d follows %d", first, highest)
			}
			highest = restored.enqueue("task", nil).ID
			equal(t, "the next id", highest, first+1)
			restored.expectRuns(1, first, highest)
		}
	})
}

func TestARequestIDOutlivesItsPrunedJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		send := func() projection.Receipt {
			call := &backend.Enqueue{Jobs: make([]projection.NewJob, 3), Once: backend.Once{Request: "order-42"}}
			for i := range call.Jobs {
				call.Jobs[i].Task = "task"
			}
			q.ok(q.backend().Do(q.ctx, call))
			return call.Reply
		}
		first := send()
		q.expectRuns(1, 2, 3)
		q.prune(3)
		for _, meanwhile := range []func(){func() {}, func() { q.ok(q.Compact(q.ctx)) }, q.restart, func() { q.ok(q.Compact(q.ctx)) }} {
			q.clock.Advance(2 * time.Minute)
			meanwhile()
			equal(t, "the reply", send(), first)
		}
		q.expectRuns()
	})
}

func TestADuplicateLeavesItsIdempotencyKeyToTheJobItMet(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.Unique("user:7"))
		both := request(queue.Unique("user:7"), queue.Idempotent("event:1"))
		equal(t, "the ids", ids(q.enqueueAll(both, request(queue.Idempotent("event:1")))), []int64{1, 1})
		q.expectRuns(1)
		q.restart()
		equal(t, "the id after the job has ended", ids(q.enqueueAll(both)), []int64{1})
		q.prune(1)
		equal(t, "the id after a prune", ids(q.enqueueAll(both)), []int64{2})
	})
}

func TestAnEmptyListMatchesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 3)
		none := queue.Filter{IDs: []int64{}}
		cancelled, err := q.CancelAll(q.ctx, none)
		q.ok(err)
		equal(t, "jobs cancelled", cancelled.Jobs, 0)
		equal(t, "jobs listed", len(q.list(none)), 0)
		for event, err := range q.Events(q.ctx, 0, queue.OfKind([]queue.Kind{}...)) {
			t.Errorf("no kinds match %+v, %v", event, err)
		}
	})
}

// scribble overwrites all that v points to.
func scribble(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		scribble(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				scribble(value)
			}
		}
	case reflect.Slice:
		for _, item := range v.Seq2() {
			scribble(item)
		}
		v.Clear()
	case reflect.Map:
		for _, item := range v.Seq2() {
			scribble(item)
		}
		v.Clear()
	}
}

func TestNoAnswerSharesTheQueuesMemory(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		options := []queue.Option{queue.Header("trace", "1"), queue.Unique("one")}
		q.ok(q.SetSchema(q.ctx, "task", []byte(`{"type":"object"}`)))
		q.ok(q.SetSchedule(q.ctx, queue.Schedule{Name: "daily", Cron: "@daily", Job: queue.Request{Task: "task", Payload: map[string]int{"n": 1}, Options: options}}))
		q.ok(q.Pause(q.ctx, "default"))
		parent := q.enqueue("parent", nil)
		defer q.start(q.workerFor("other", succeed))()
		ask := func() []any {
			child, err1 := q.Enqueue(q.ctx, "task", map[string]int{"n": 2}, append(options, queue.After(parent.ID))...)
			measured, err2 := q.Measurements(q.ctx)
			past, err3 := q.At(queue.AtSeq(3)).Settings(q.ctx)
			q.ok(errors.Join(err1, err2, err3))
			child.Duplicate = false
			return []any{child, q.settings(), past, q.stats().Queues, q.get(2), q.history(2), q.allJobs(), measured.Totals, measured.Run}
		}
		first := ask()
		want, err := json.Marshal(first)
		q.ok(err)
		for _, answer := range first {
			scribble(reflect.ValueOf(answer))
		}
		got, err := json.Marshal(ask())
		q.ok(err)
		equal(t, "the answers", string(got), string(want))
	})
}
