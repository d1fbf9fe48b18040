package eventlog

import "encoding/json"

// A Spec is what a job is asked to be. The request, the enqueued event, the job and
// the claim that a worker gets all embed it.
type Spec struct {
	Task        string          `json:"task,omitzero"`
	Queue       string          `json:"queue,omitzero"`
	Payload     json.RawMessage `json:"payload,omitzero"`
	Priority    int             `json:"priority,omitzero"` // higher runs first
	Backoff     Backoff         `json:"backoff,omitzero"`
	Timeout     Seconds         `json:"timeout_seconds,omitzero"` // of each attempt; 0 is none
	MaxAttempts int             `json:"max_attempts,omitzero"`    // the job is dead if the attempt with this number fails

	Key        string            `json:"key,omitzero"`        // jobs of one key run one at a time, in id order
	Unique     string            `json:"unique,omitzero"`     // no other unfinished job of the task has it
	Idempotent string            `json:"idempotent,omitzero"` // no other kept job of the task has it
	Headers    map[string]string `json:"headers,omitempty"`   // nil if there are none
	After      []int64           `json:"after,omitempty"`     // its parents, in id order
}

// Backoff is the wait before a retry: Base, doubled after each further failure,
// and never more than Limit.
type Backoff struct {
	Base  Seconds `json:"base_seconds"`
	Limit Seconds `json:"limit_seconds"`
}
