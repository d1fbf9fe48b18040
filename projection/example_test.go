package projection_test

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// This folds a job's events, as eventlog.Log.Events or Queue.Events yields them, one at a time.
func Example() {
	events := []eventlog.Event{
		{Kind: eventlog.Enqueued, Job: 1, Spec: eventlog.Spec{Task: "greet", MaxAttempts: 3}},
		{Kind: eventlog.Claimed, Job: 1, Worker: "host:1"},
		{Kind: eventlog.Failed, Job: 1, Error: "connection refused"},
		{Kind: eventlog.Retried, Job: 1},
	}
	var job projection.Job
	for _, event := range events {
		if err := job.Apply(&event); err != nil {
			panic(err)
		}
		fmt.Println(event.Kind, "->", job.State)
	}
	fmt.Println(job.Task, job.Attempts, job.LastError)
	// Output:
	// enqueued -> queued
	// claimed -> running
	// failed -> failed
	// retried -> retrying
	// greet 1 connection refused
}
