package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// An Option is something that a job was enqueued with.
type Option struct {
	Name   string
	Values []string // a line each
}

// Options lists those of the options without a default that a job has.
func Options(job projection.Job) []Option {
	var headers []string
	for _, name := range slices.Sorted(maps.Keys(job.Headers)) {
		headers = append(headers, name+"="+job.Headers[name])
	}
	return slices.DeleteFunc([]Option{
		{"key", []string{job.Key}},
		{"unique", []string{job.Unique}},
		{"idempotent", []string{job.Idempotent}},
		{"after", []string{Jobs(job.After)}},
		{"schedule", []string{job.Schedule}},
		{"headers", headers},
	}, func(o Option) bool { return cmp.Or(o.Values...) == "" })
}

// Policy describes the attempts, the backoff and the timeout that an enqueued event gives its job.
func Policy(e eventlog.Event) string {
	policy := Count(e.MaxAttempts, "attempt")
	switch {
	case e.MaxAttempts == 1:
	case e.Backoff.Base == 0:
		policy += ", no backoff"
	default:
		policy += fmt.Sprintf(", backoff %s doubling up to %s", Duration(e.Backoff.Base.Duration()), Duration(e.Backoff.Limit.Duration()))
	}
	if e.Timeout > 0 {
		policy += ", timeout " + Duration(e.Timeout.Duration())
	}
	return policy
}

// A StateCount is the number of jobs in one state.
type StateCount struct {
	State projection.State
	Jobs  int64
}

// States lists each state that a job can rest in, with its count.
func States(c projection.Counts) []StateCount {
	return []StateCount{
		{projection.Queued, c.Queued}, {projection.Waiting, c.Waiting}, {projection.Running, c.Running}, {projection.Retrying, c.Retrying},
		{projection.Succeeded, c.Succeeded}, {projection.Dead, c.Dead}, {projection.Cancelled, c.Cancelled},
	}
}
