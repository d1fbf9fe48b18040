package queue

import (
	"context"
	"slices"
)

// A Task is a kind of job, with a payload of type T. Declare it once, and use it
// both to enqueue and to register the handler, so that the two cannot disagree.
type Task[T any] struct {
	name     string
	defaults []Option
}

// NewTask declares a task. Its options are the defaults of its jobs.
func NewTask[T any](name string, defaults ...Option) Task[T] {
	return Task[T]{name, slices.Clone(defaults)}
}

// Name is what the task is called in the log, the CLI and the SQLite file.
func (t Task[T]) Name() string { return t.name }

// Request describes one job of the task, for a [Queue.EnqueueMany] that mixes
// tasks or options.
func (t Task[T]) Request(payload T, options ...Option) Request {
	return Request{t.name, &payload, t.with(options)}
}

// Enqueue adds a job of the task, as [Queue.Enqueue] does.
func (t Task[T]) Enqueue(ctx context.Context, q *Queue, payload T, options ...Option) (Job, error) {
	return q.Enqueue(ctx, t.name, &payload, t.with(options)...)
}

// EnqueueMany adds a job for each payload, as [Queue.EnqueueMany] does.
func (t Task[T]) EnqueueMany(ctx context.Context, q *Queue, payloads []T, options ...Option) ([]Job, error) {
	options = t.with(options)
	return q.enqueueMany(ctx, len(payloads), func(i int) Request { return Request{t.name, &payloads[i], options} })
}

func (t Task[T]) with(options []Option) []Option { return append(slices.Clip(t.defaults), options...) }
