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
	UID string
	// Spec is what the job was enqueued with, such as its Task, Queue, Key and Headers.
	// The job is dead if the attempt numbered MaxAttempts fails.
	queue.Spec
	Payload   T
	ParentIDs []int64   // see [Job.Parents]
	Tick      time.Time // the time that a schedule enqueued it for, in every attempt; else zero
	Attempt   int       // from 1
	IsRerun   bool      // set under [Worker.Rerun]

	attempt *attempt // nil in a Job that a test has made itself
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
	return &Job[T]{ID: j.ID, UID: j.UID, Spec: j.Spec, ParentIDs: j.ParentIDs, Tick: j.Tick, Attempt: j.Attempt, IsRerun: j.IsRerun, attempt: j.attempt}
}
