package worker

import (
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A Job is what a handler gets: one attempt at a job with a payload of type T.
// Its methods are safe for concurrent use, and do nothing once the handler has returned.
type Job[T any] struct {
	ID int64 // counts from 1 in each queue
	// UID is the same in every attempt, and no other job of any queue or restored copy has it. Use it as an idempotency key.
	UID         string
	Task        string
	Queue       string
	Key         string
	Payload     T
	Headers     map[string]string // nil if it has none
	ParentIDs   []int64           // see [Job.Parents]
	Tick        time.Time         // the time that a schedule enqueued it for, in every attempt; else zero
	Attempt     int               // from 1
	MaxAttempts int               // the job is dead if this attempt fails
	IsRerun     bool              // set under [Worker.Rerun]

	attempt *attempt // nil in a Job that a test has made itself
}

// Spec returns all that the job was enqueued with, such as its Priority and Timeout.
// It is zero for a Job that a test has made itself.
func (j *Job[T]) Spec() (spec queue.Spec) {
	if j.attempt != nil {
		spec = j.attempt.Spec
		spec.After = j.attempt.Parents
	}
	return spec
}

// SetResult sets the value that is stored, as JSON, if the attempt succeeds. If
// the value cannot be stored it returns an error, and so that nothing is lost in
// silence, the attempt fails with that error unless a later call succeeds.
func (j *Job[T]) SetResult(v any) error {
	result, err := encodeValue("result", v)
	if a := j.attempt; a != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.result, a.resultErr = result, err
	}
	return err
}

// withPayloadType copies all of a job but its Payload.
func withPayloadType[T any](j *Job[json.RawMessage]) *Job[T] {
	return &Job[T]{
		ID: j.ID, UID: j.UID, Task: j.Task, Queue: j.Queue, Key: j.Key, Headers: j.Headers, ParentIDs: j.ParentIDs,
		Tick: j.Tick, Attempt: j.Attempt, MaxAttempts: j.MaxAttempts, IsRerun: j.IsRerun, attempt: j.attempt,
	}
}
