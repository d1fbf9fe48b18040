package damage_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// An answer is what a call came to.
type answer struct {
	question string
	value    any
	err      error
}

type answers []answer

func (all *answers) to(question string) func(any, error) {
	return func(value any, err error) { *all = append(*all, answer{question, value, err}) }
}

func collect[T any](items iter.Seq2[T, error]) (all []T, _ error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func counts(stats queue.Stats, err error) (any, error) {
	return fmt.Sprint(stats.Seq, stats.Counts), err
}

// ask makes every kind of read, of a queue that [tell] has made with [sweepSize].
func ask(ctx context.Context, q *queue.Queue) (all answers) {
	const n = sweepSize
	all.to("stats")(counts(q.Stats(ctx)))
	all.to("settings")(q.Settings(ctx))
	all.to("events")(collect(q.Events(ctx, 0, queue.Kept())))
	all.to("list")(collect(q.List(ctx, queue.Filter{})))
	all.to("list of the dead")(collect(q.List(ctx, queue.Filter{State: queue.Dead})))
	all.to("errors")(q.Errors(ctx, queue.ErrorFilter{}))
	all.to("activity")(q.Activity(ctx, start.Add(time.Hour), time.Hour, 6))
	all.to("later events")(collect(q.Events(ctx, int64(5*n), queue.OfKind(queue.EventFailed))))
	all.to("past stats")(counts(q.At(queue.AtSeq(int64(4 * n))).Stats(ctx)))
	all.to("past list")(collect(q.At(queue.AtTime(start.Add(150*time.Minute))).List(ctx, queue.Filter{})))
	for id := int64(1); id < int64(2*n); id += int64(n / 12) {
		all.to(fmt.Sprint("job ", id))(q.Get(ctx, id))
		all.to(fmt.Sprint("history ", id))(q.History(ctx, id))
		all.to(fmt.Sprint("explanation ", id))(q.Explain(ctx, id))
	}
	return all
}

// change makes writes that depend on what the file holds. It stops at the first that fails.
func change(ctx context.Context, q *queue.Queue) (all answers, whole bool) {
	const n = sweepSize
	again := make([]queue.Request, n)
	for i := range again {
		again[i] = queue.Request{Task: "task", Payload: "again", Options: []queue.Option{queue.Idempotent(fmt.Sprint("key of done ", i, "."))}}
	}
	for _, write := range []func() (any, error){
		func() (any, error) { return q.EnqueueMany(ctx, again) },
		func() (any, error) { return task.EnqueueMany(ctx, q, make([]string, n)) },
		func() (any, error) { return nil, q.Retry(ctx, 1) },
		func() (any, error) { return q.CancelAll(ctx, queue.Filter{State: queue.Retrying}) },
		func() (any, error) { return q.Prune(ctx, queue.PruneOptions{OlderThan: time.Hour}) },
	} {
		all.to(fmt.Sprint("write ", len(all)+1))(write())
		if all[len(all)-1].err != nil {
			return all, false
		}
	}
	all.to("list after the writes")(collect(q.List(ctx, queue.Filter{})))
	all.to("events after the writes")(collect(q.Events(ctx, 0, queue.Kept())))
	return all, true
}

// expect fails unless each answer is right or reports damage. It returns the number of reports.
func (all answers) expect(t *testing.T, want answers) (reports int) {
	t.Helper()
	for i, got := range all {
		if errors.Is(got.err, queue.ErrDamaged) {
			reports++
			expectReport(t, got.err)
		} else if fmt.Sprint(got.err) != fmt.Sprint(want[i].err) || !reflect.DeepEqual(got.value, want[i].value) {
			t.Errorf("%s: got %.200s and %v, want %.200s and %v", got.question, fmt.Sprint(got.value), got.err, fmt.Sprint(want[i].value), want[i].err)
		}
	}
	return reports
}

func expectReport(t *testing.T, err error) {
	t.Helper()
	text := fmt.Sprint(err)
	if !errors.Is(err, queue.ErrDamaged) || strings.Contains(text, "rewindq rebuild") == strings.Contains(text, "rewindq salvage") {
		t.Errorf("got %v, want a report of damage with one next step", err)
	}
	if strings.Contains(text, "runtime error") {
		t.Errorf("no check caught it: %v", err)
	}
}
