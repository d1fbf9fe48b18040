package rules

import (
	"bytes"
	"encoding/json"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/schema"
	"github.com/rewindq/rewindq/projection"
)

// A rule for a setting returns no event if the setting has that value already.

// SetPaused pauses or resumes a queue.
func (r *Rules) SetPaused(queue string, paused bool) []eventlog.Event {
	if r.State.Summary().Settings.Queues[queue].Paused == paused {
		return nil
	}
	e := eventlog.Event{Kind: eventlog.Resumed, Spec: eventlog.Spec{Queue: queue}}
	if paused {
		e.Kind = eventlog.Paused
	}
	return r.of(0, e)
}

// CheckLimit refuses a limit that would let no job start, or makes no sense.
func CheckLimit(limit eventlog.Limit) error {
	switch {
	case limit.Concurrency < 0:
		return errs.Invalid("the concurrency is %d; it must be at least 1, or 0 for no limit", limit.Concurrency)
	case limit.Rate < 0 || limit.Rate == 0 && limit.Per != 0:
		return errs.Invalid("the rate is %d per %s; it must be at least 1. To let no job start, pause the queue", limit.Rate, limit.Per)
	case limit.Rate > 0 && (limit.Per <= 0 || limit.Per.Duration() > limits.LongestPer):
		return errs.Invalid("the rate is %d per %s; its period must be above zero and at most a year", limit.Rate, limit.Per)
	}
	return nil
}

// SetLimit sets the limit of a queue, or of each key in it.
func (r *Rules) SetLimit(queue string, perKey bool, limit eventlog.Limit) []eventlog.Event {
	q := r.State.Summary().Settings.Queues[queue]
	if perKey && q.PerKey == limit || !perKey && q.Limit == limit {
		return nil
	}
	return r.of(0, eventlog.Event{Kind: eventlog.LimitSet, Spec: eventlog.Spec{Queue: queue}, PerKey: perKey, Limit: limit})
}

// SetRetention has the queue prune itself.
func (r *Rules) SetRetention(keep projection.Retention) []eventlog.Event {
	if keep == r.State.Summary().Settings.Retention {
		return nil
	}
	return r.of(0, eventlog.Event{Kind: eventlog.RetentionSet, OlderThan: keep.OlderThan, Dead: keep.Dead})
}

// CheckSchema refuses a schema that is too large or broken. An empty one is none.
func CheckSchema(text json.RawMessage) error {
	if err := limits.CheckValue("schema", text); err != nil || len(text) == 0 {
		return err
	}
	if _, err := schema.Compile(text); err != nil {
		return errs.Invalid("the schema is broken: %s", limits.CleanText(err.Error(), 2000))
	}
	return nil
}

// SetSchema sets a task's schema, which has passed [CheckSchema]. Jobs that exist
// are not checked. A schedule whose payload no longer fits is held until it does.
func (r *Rules) SetSchema(task string, text json.RawMessage) []eventlog.Event {
	if bytes.Equal(r.State.Summary().Settings.SchemaTexts[task], text) {
		return nil
	}
	return r.of(0, eventlog.Event{Kind: eventlog.SchemaSet, Spec: eventlog.Spec{Task: task}, Schema: text})
}
