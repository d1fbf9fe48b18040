package worker_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestHandlePanicsAtAProgrammersMistake(t *testing.T) {
	for want, handlers := range map[string][]handler{"already has a handler": {untilStopped, untilStopped}, "is nil": {nil}} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				expect.Contains(t, fmt.Sprint(recover()), `"task" `+want)
			}()
			w := worker.New(nil)
			for _, h := range handlers {
				worker.Handle(w, task, h)
			}
		})
	}
}

func TestAHandlerSeesTheValuesOfRunsContext(t *testing.T) {
	type key struct{}
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		w := q.newWorker(func(ctx context.Context, job *job) error { return job.SetResult(ctx.Value(key{})) })
		q.OK(w.Drain(context.WithValue(t.Context(), key{}, "value")))
		expect.Equal(t, "the result", string(q.MustList(queue.Filter{})[0].Result), `"value"`)
	})
}

func TestAVerdictOnNoErrorIsNoError(t *testing.T) {
	expect.Equal(t, "Permanent", worker.Permanent(nil), nil)
	expect.Equal(t, "RetryAfter", worker.RetryAfter(1, nil), nil)
	expect.Fails(t, worker.Permanent(worker.RetryAfter(1, errBoom)), errBoom)
}

func TestMiddlewareCanTellWhatAnErrorAsksFor(t *testing.T) {
	for want, errs := range map[string][]error{
		"0s false, 0s false, false":  {nil, errBoom},
		"1m0s true, 0s false, false": {worker.Snooze(time.Minute), fmt.Errorf("wrapped: %w", worker.Snooze(time.Minute))},
		"0s true, 0s false, false":   {worker.Snooze(0)},
		"0s false, 1s true, false":   {worker.RetryAfter(time.Second, errBoom)},
		"0s false, 0s false, true":   {errors.Join(errBoom, worker.Permanent(errBoom)), worker.Permanent(worker.Snooze(1))},
	} {
		for _, err := range errs {
			snooze, snoozed := worker.AsSnooze(err)
			wait, waits := worker.AsRetryAfter(err)
			expect.Equal(t, fmt.Sprint(err), fmt.Sprintf("%s %t, %s %t, %t", snooze, snoozed, wait, waits, worker.IsPermanent(err)), want)
		}
	}
}

func TestEachQueuesOptionAddsToTheOthers(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		for _, name := range []string{"a", "b", "c"} {
			q.enqueue(1, queue.InQueue(name))
		}
		q.OK(q.newWorker(deafFor(0, nil), worker.Queues("a"), worker.Queues("b", "a"), worker.Queues()).Drain(t.Context()))
		var states []queue.State
		for _, job := range q.MustList(queue.Filter{}) {
			states = append(states, job.State)
		}
		expect.Equal(t, "the states", states, []queue.State{queue.Succeeded, queue.Succeeded, queue.Queued})
	})
}

func TestMiddlewareThatReturnsNoHandlerIsAMistake(t *testing.T) {
	defer func() {
		expect.Equal(t, "the panic", fmt.Sprint(recover()), `worker: middleware returned a nil handler for task "task"`)
	}()
	worker.Handle(worker.New(nil, worker.Use(func(worker.Handler) worker.Handler { return nil })), task, untilStopped)
}

func TestTheErrorOfAnUnknownTaskNamesOnlySomeOfManyTasks(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		w := worker.New(q.Queue)
		for i := range 60 {
			worker.Handle(w, queue.NewTask[int](fmt.Sprint("task", 10+i)), untilStopped)
		}
		q.enqueue(1)
		q.Drain(w)
		expect.Contains(t, q.MustGet(1).LastError, `handles ["task10" `, `"task59"] and 10 more`)
	})
}
