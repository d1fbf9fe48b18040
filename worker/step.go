package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

// Step calls do and records its value in the job's history, unless an earlier
// attempt has: then it returns that value and skips the call. So does a rerun.
// The value is always decoded from its JSON, so every attempt gets the same one.
//
// When Step returns nil, the value is on disk. A crash between do and that moment
// repeats do, so a step runs at least once, like a job. An error is returned as it
// is, and not recorded. No step begins once ctx has ended.
//
// Each step of a job needs its own name. A job can have 10,000 steps, whose values
// are JSON of up to 512 KiB each and 64 MiB in all.
func Step[V, T any](ctx context.Context, job *Job[T], name string, do func() (V, error)) (value V, err error) {
	what := "value of step " + name
	if err := jsonvalue.CheckType(reflect.TypeFor[V]()); err != nil {
		return value, notStorable(what, err)
	}
	recorded, err := job.attempt.runStep(ctx, name, func() (json.RawMessage, error) {
		value, err = do()
		if err != nil {
			return nil, err
		}
		return encodeValue(what, &value)
	})
	if err != nil {
		return value, err
	}
	var decoded V
	if err := jsonvalue.Decode(recorded, &decoded); err != nil {
		return decoded, fmt.Errorf("the recorded value of step %q does not fit %s: %w", name, reflect.TypeFor[V](), err)
	}
	return decoded, nil
}

// runStep returns the step's recorded value. If there is none yet, it records that of do.
func (a *attempt) runStep(ctx context.Context, name string, do func() (json.RawMessage, error)) (json.RawMessage, error) {
	if a == nil { // A test has made the Job itself.
		return do()
	}
	recorded, err := a.beginStep(name)
	if err != nil || recorded != nil {
		return recorded, err
	}
	err = context.Cause(ctx)
	if err == nil {
		recorded, err = do()
	}
	if err != nil {
		a.failStep(name)
		return nil, err
	}
	return recorded, a.recordStep(ctx, name, recorded)
}

// steps is guarded by its attempt.
type steps struct {
	begun        map[string]bool
	count, bytes int // of the job's recorded steps
}

// beginStep returns the step's recorded value, or nil if it is yet to run.
func (a *attempt) beginStep(name string) (json.RawMessage, error) {
	if err := limits.CheckName("step name", name); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	s := &a.steps
	if s.begun == nil {
		s.begun = map[string]bool{}
		s.count = len(a.Steps)
		for _, value := range a.Steps {
			s.bytes += len(value)
		}
	}
	recorded := a.Steps[name]
	switch {
	case a.over:
		return nil, fmt.Errorf("step %q began after its handler had returned", name)
	case s.begun[name]: // In a loop, it would silently skip every round but the first.
		return nil, errs.Invalid("two steps are named %q; each needs its own name", name)
	case recorded == nil && s.count >= limits.MaxSteps:
		return nil, errs.Invalid("step %q is past the limit of %d steps in one job", name, limits.MaxSteps)
	case recorded == nil:
		s.count++
	}
	s.begun[name] = true
	return recorded, nil
}

// failStep lets the handler try the step again.
func (a *attempt) failStep(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.steps.begun, name)
	a.steps.count--
}

func (a *attempt) recordStep(ctx context.Context, name string, value json.RawMessage) error {
	stored, err := a.noteStep(name, value)
	if err != nil || stored == nil {
		return err
	}
	select {
	case <-stored:
	case <-ctx.Done(): // The value is still on its way, ahead of the attempt's outcome.
		return context.Cause(ctx)
	case <-a.ctx.Done():
		return context.Cause(a.ctx)
	}
	if cause := context.Cause(a.ctx); errors.Is(cause, ErrLost) {
		return cause
	}
	return nil
}

// noteStep returns a channel that is closed once the queue has answered, or nil in a rerun.
func (a *attempt) noteStep(name string, value json.RawMessage) (<-chan struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steps.bytes += len(value)
	switch {
	case a.over:
		return nil, fmt.Errorf("step %q ended after its handler had returned", name)
	case a.steps.bytes > limits.MaxStepBytes:
		return nil, errs.Invalid("step %q takes the job's step values past their limit of %d MiB", name, limits.MaxStepBytes>>20)
	}
	stored := make(chan struct{})
	a.noteAndNotify(rules.Note{Kind: queue.NoteStep, Text: name, Value: value}, stored)
	if a.session == nil {
		return nil, nil
	}
	return stored, nil
}

func encodeValue(what string, v any) (json.RawMessage, error) {
	text, err := jsonvalue.EncodeExact(v)
	if err != nil {
		return nil, notStorable(what, err)
	}
	return text, limits.CheckValue(what, text)
}

func notStorable(what string, err error) error {
	return errs.Invalid("the %s cannot be stored as JSON: %v", what, err)
}
