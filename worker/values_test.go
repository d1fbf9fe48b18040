package worker_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

type price struct {
	Cents int `json:"price_€"`
}

type unexported struct{ cents int }

func TestEveryValueComesBackAsEncodingJSONReadsIt(t *testing.T) {
	q, priced := queuetest.New(t), queue.NewTask[price]("priced")
	parent, err := priced.Enqueue(t.Context(), q.Queue, price{1})
	expect.Equal(t, "the error", err, nil)
	_, err = priced.Enqueue(t.Context(), q.Queue, price{2}, queue.After(parent.ID))
	expect.Equal(t, "the error", err, nil)
	var got []price
	w := worker.New(q.Queue)
	worker.Handle(w, priced, func(ctx context.Context, job *worker.Job[price]) error {
		step, stepErr := worker.Step(ctx, job, "step", func() (price, error) { return price{3}, nil })
		parents, parentsErr := worker.ParentResults[price](ctx, job)
		got = append(append(got, job.Payload, step), parents...)
		return errors.Join(stepErr, parentsErr, job.SetResult(price{4}))
	})
	expect.Equal(t, "the error", w.Drain(t.Context()), nil)
	expect.Equal(t, "the error", w.Rerun(t.Context(), parent.ID), nil)
	expect.Equal(t, "the values", got, []price{{1}, {3}, {2}, {3}, {4}, {1}, {3}})
	expect.Equal(t, "the payloads", queuetest.Enqueued(q, priced), []price{{1}, {2}})
}

func TestATypeWithNoEncodedFieldIsRefusedEverywhere(t *testing.T) {
	refused := func(err error) {
		t.Helper()
		expect.Fails(t, err, queue.ErrInvalid, "worker_test.unexported")
	}
	q, hidden := queuetest.New(t), queue.NewTask[unexported]("hidden")
	_, err := hidden.Enqueue(t.Context(), q.Queue, unexported{1})
	refused(err)
	queuetest.Run(t, task, func(ctx context.Context, job *job) error {
		refused(job.SetResult([]unexported{{1}}))
		_, err := worker.Step(ctx, job, "charge", func() (*unexported, error) {
			t.Error("a step ran although its value could not be recorded")
			return &unexported{1}, nil
		})
		refused(err)
		return nil
	}, 0)

	byName, err := q.Enqueue(t.Context(), "hidden", json.RawMessage(`{"cents":1}`))
	expect.Equal(t, "the error", err, nil)
	w := worker.New(q.Queue)
	worker.Handle(w, hidden, func(context.Context, *worker.Job[unexported]) error { return nil })
	expect.Says(t, w.Rerun(t.Context(), byName.ID), "export")
}

func TestAStepReturnsTheSameValueInEveryAttempt(t *testing.T) {
	type receipt struct {
		Amount any
		note   string
	}
	var got []receipt
	h := func(ctx context.Context, job *job) error {
		value, err := worker.Step(ctx, job, "charge", func() (receipt, error) { return receipt{7, "in memory"}, nil })
		got = append(got, value)
		return errors.Join(err, errBoom)
	}
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.OK(q.newWorker(h).Drain(t.Context()))
		expect.Fails(t, h(t.Context(), &job{}), errBoom)
	})
	expect.Equal(t, "the values", got, []receipt{{Amount: 7.0}, {Amount: 7.0}, {Amount: 7.0}})
}

func TestALargeIntegerInAnUntypedPayloadIsNotRounded(t *testing.T) {
	echo := func(_ context.Context, job *worker.Job[map[string]any]) error { return job.SetResult(job.Payload) }
	done := queuetest.Run(t, queue.NewTask[map[string]any]("echo"), echo, map[string]any{"id": int64(1<<53 + 1)})
	expect.Equal(t, "the result", string(done.Result), `{"id":9007199254740993}`)
}

type panicky struct{}

func (panicky) MarshalJSON() ([]byte, error) { panic("in MarshalJSON") }
func (*panicky) UnmarshalJSON([]byte) error  { panic("in UnmarshalJSON") }
func (panicky) LogValue() slog.Value         { panic("in LogValue") }

func TestAPanicInAValuesMethodFailsOnlyItsAttempt(t *testing.T) {
	q := queuetest.New(t)
	w := worker.New(q.Queue)
	worker.Handle(w, queue.NewTask[panicky]("UnmarshalJSON"), func(context.Context, *worker.Job[panicky]) error { return nil })
	worker.Handle(w, queue.NewTask[int]("MarshalJSON"), func(_ context.Context, job *job) error {
		job.Logger().Info("survived", "value", panicky{}, "nested", []any{panicky{}})
		return job.SetResult(panicky{})
	})
	_, err := q.EnqueueMany(t.Context(), []queue.Request{{Task: "UnmarshalJSON", Payload: 1}, {Task: "MarshalJSON", Payload: 1}})
	expect.Equal(t, "the error", errors.Join(err, w.Drain(t.Context())), nil)
	for _, job := range q.Jobs(queue.Filter{}) {
		firstLine, _, _ := strings.Cut(job.LastError, "\n")
		expect.Equal(t, "the last error", strings.HasPrefix(firstLine, "panic: in "+job.Task), true)
	}
}

func TestAHandlerSeesItsJobsSpec(t *testing.T) {
	q := testqueue.Open(t, testqueue.Path(t))
	task := queue.NewTask[int]("task")
	parent, err := task.Enqueue(t.Context(), q, 1)
	expect.OK(t, err)
	child, err := task.Enqueue(t.Context(), q, 2, queue.After(parent.ID), queue.Priority(7), queue.Timeout(time.Hour), queue.Unique("u"))
	expect.OK(t, err)
	var last queue.Spec
	w := worker.New(q)
	worker.Handle(w, task, func(_ context.Context, job *worker.Job[int]) error {
		last = job.Spec()
		return nil
	})
	expect.OK(t, w.Drain(t.Context()))
	expect.Equal(t, "the spec", last, child.Spec)
}
