package eventlog_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// This writes a log of one job, and reads it back. Open takes any queue's file.
func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "jobs.db")

	created, err := eventlog.Create(path)
	if err != nil {
		panic(err)
	}
	now := time.Now()
	err = created.Append(
		eventlog.Event{Kind: eventlog.Enqueued, Job: 1, Time: now, Spec: eventlog.Spec{Task: "greet", Queue: "default"}},
		eventlog.Event{Kind: eventlog.Cancelled, Job: 1, Time: now},
	)
	if err := errors.Join(err, created.Close()); err != nil {
		panic(err)
	}

	log, err := eventlog.Open(path)
	if err != nil {
		panic(err)
	}
	defer log.Close()
	for event, err := range log.Events(1) {
		fmt.Println(event.Seq, event.Kind, event.Job, err)
	}
	// Output:
	// 1 enqueued 1 <nil>
	// 2 cancelled 1 <nil>
}
