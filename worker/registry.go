package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/queue"
)

// A Handler runs a job whose payload is not yet decoded.
type Handler func(ctx context.Context, job *Job[json.RawMessage]) error

// Middleware wraps every handler of a worker: see [Use].
type Middleware func(next Handler) Handler

// A registry never changes, so that running workers read it without a lock.
type registry struct {
	handlers map[string]Handler
	tasks    []string
}

// Handle makes handler run the jobs of a task. It panics if the task already has
// a handler. Call it before the worker runs.
//
// Returning nil succeeds the job. An error or a panic fails the attempt; see
// [Permanent], [RetryAfter] and [Snooze] for more say. The context is cancelled,
// with a [context.Cause], at a timeout, a cancellation or a shutdown.
func Handle[T any](w *Worker, task queue.Task[T], handler func(ctx context.Context, job *Job[T]) error) {
	if handler == nil {
		panic(fmt.Sprintf("worker: the handler for task %q is nil", task.Name()))
	}
	w.register(task.Name(), func(ctx context.Context, raw *Job[json.RawMessage]) error {
		job := withPayloadType[T](raw)
		if err := jsonvalue.Decode(raw.Payload, &job.Payload); err != nil {
			return &verdict{cause: queue.CauseBadPayload, err: fmt.Errorf("the payload does not fit %T: %w", job.Payload, err)}
		}
		return handler(ctx, job)
	})
}

func (w *Worker) register(task string, handler Handler) {
	w.registering.Lock()
	defer w.registering.Unlock()
	if w.handlers[task] != nil {
		panic(fmt.Sprintf("worker: task %q already has a handler", task))
	}
	for _, wrap := range slices.Backward(w.middleware) {
		handler = wrap(handler)
		if handler == nil {
			panic(fmt.Sprintf("worker: middleware returned a nil handler for task %q", task))
		}
	}
	w.handlers[task] = handler
	w.registry.Store(nil)
}

// currentRegistry copies the handlers once, however many were added since it last did.
func (w *Worker) currentRegistry() *registry {
	if r := w.registry.Load(); r != nil {
		return r
	}
	w.registering.Lock()
	defer w.registering.Unlock()
	if w.registry.Load() == nil {
		w.registry.Store(&registry{maps.Clone(w.handlers), slices.Sorted(maps.Keys(w.handlers))})
	}
	return w.registry.Load()
}

// maxNamedTasks bounds the error of a job whose task is unknown.
const maxNamedTasks = 50

func (r *registry) run(ctx context.Context, job *Job[json.RawMessage]) error {
	if handler := r.handlers[job.Task]; handler != nil {
		return handler(ctx, job)
	}
	handled := fmt.Sprintf("%q", r.tasks[:min(len(r.tasks), maxNamedTasks)])
	if len(r.tasks) > maxNamedTasks {
		handled += fmt.Sprintf(" and %d more", len(r.tasks)-maxNamedTasks)
	}
	return &verdict{cause: queue.CauseUnknownTask, err: fmt.Errorf("no handler for task %q; this worker handles %s", job.Task, handled)}
}
