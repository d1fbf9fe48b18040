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
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func TestAJobsUIDIsItsOwn(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		job := q.MustEnqueue("task", nil, queue.Backoff(0, 0))
		var seen []string
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			seen = append(seen, job.UID)
			return errBoom
		}))
		q.Restart()
		expect.Equal(t, "the UID", append(seen, q.MustGet(1).UID), slices.Repeat([]string{job.UID}, 4))

		other := q.openAlso(filepath.Join(t.TempDir(), "other.db")) // It has the same clock, and gives the same id.
		if uid := other.MustEnqueue("task", nil).UID; uid == job.UID || len(uid) != 36 {
			t.Errorf("the UIDs of two queues' jobs are %q and %q", job.UID, uid)
		}
	})
}

func TestARestoredBackupGivesOutNoIDAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		kept := q.MustEnqueue("task", nil)
		backup := filepath.Join(t.TempDir(), "backup.db")
		q.OK(q.Backup(q.Ctx, backup))
		content, err := os.ReadFile(backup)
		q.OK(err)
		highest := q.MustEnqueue("task", nil).ID
		for range 2 {
			q.Clock.Advance(time.Second)
			path := filepath.Join(t.TempDir(), "restored.db")
			q.OK(os.WriteFile(path, content, 0o600))
			restored := q.openAlso(path)
			q.OK(restored.Compact(q.Ctx))
			expect.Equal(t, "a kept job's UID", restored.MustGet(1).UID, kept.UID)
			first := restored.MustEnqueue("task", nil).ID
			if first <= highest {
				t.Errorf("the id %d follows %d", first, highest)
			}
			highest = restored.MustEnqueue("task", nil).ID
			expect.Equal(t, "the next id", highest, first+1)
			restored.expectRuns(1, first, highest)
		}
	})
}

func TestARequestIDOutlivesItsPrunedJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		send := func() rules.Receipt {
			call := &backend.Enqueue{Jobs: make([]rules.NewJob, 3), Once: backend.Once{Request: "order-42"}}
			for i := range call.Jobs {
				call.Jobs[i].Task = "task"
			}
			q.OK(testqueue.Backend(q.Queue).Do(q.Ctx, call))
			return call.Reply
		}
		first := send()
		q.expectRuns(1, 2, 3)
		q.prune(3)
		for _, meanwhile := range []func(){func() {}, func() { q.OK(q.Compact(q.Ctx)) }, q.Restart, func() { q.OK(q.Compact(q.Ctx)) }} {
			q.Clock.Advance(2 * time.Minute)
			meanwhile()
			expect.Equal(t, "the reply", send(), first)
		}
		q.expectRuns()
	})
}

func TestADuplicateLeavesItsIdempotencyKeyToTheJobItMet(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Unique("user:7"))
		both := request(queue.Unique("user:7"), queue.Idempotent("event:1"))
		expect.Equal(t, "the ids", ids(q.MustEnqueueMany(both, request(queue.Idempotent("event:1")))), []int64{1, 1})
		q.expectRuns(1)
		q.Restart()
		expect.Equal(t, "the id after the job has ended", ids(q.MustEnqueueMany(both)), []int64{1})
		q.prune(1)
		expect.Equal(t, "the id after a prune", ids(q.MustEnqueueMany(both)), []int64{2})
	})
}

func TestAnEmptyListMatchesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 3)
		none := queue.Filter{IDs: []int64{}}
		cancelled, err := q.CancelAll(q.Ctx, none)
		q.OK(err)
		expect.Equal(t, "jobs cancelled", cancelled.Jobs, 0)
		expect.Equal(t, "jobs listed", len(q.MustList(none)), 0)
		for event, err := range q.Events(q.Ctx, 0, queue.OfKind([]queue.Kind{}...)) {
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
		q.OK(q.SetSchema(q.Ctx, "task", []byte(`{"type":"object"}`)))
		q.OK(q.SetSchedule(q.Ctx, queue.Schedule{Name: "daily", Cron: "@daily", Job: queue.Request{Task: "task", Payload: map[string]int{"n": 1}, Options: options}}))
		q.OK(q.Pause(q.Ctx, "default"))
		parent := q.MustEnqueue("parent", nil)
		defer q.Start(q.WorkerFor("other", succeed))()
		ask := func() []any {
			child, err1 := q.Enqueue(q.Ctx, "task", map[string]int{"n": 2}, append(options, queue.After(parent.ID))...)
			measured, err2 := q.Measurements(q.Ctx)
			past, err3 := q.At(queue.AtSeq(3)).Settings(q.Ctx)
			q.OK(errors.Join(err1, err2, err3))
			child.Duplicate = false
			return []any{child, q.MustSettings(), past, q.MustStats().Queues, q.MustGet(2), q.MustHistory(2), q.allJobs(), measured.Totals, measured.Run}
		}
		first := ask()
		want, err := json.Marshal(first)
		q.OK(err)
		for _, answer := range first {
			scribble(reflect.ValueOf(answer))
		}
		got, err := json.Marshal(ask())
		q.OK(err)
		expect.Equal(t, "the answers", string(got), string(want))
	})
}
