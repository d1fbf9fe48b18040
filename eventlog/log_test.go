package eventlog_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

func readAll(t *testing.T, path string, from int64) (events []eventlog.Event) {
	log, err := eventlog.Open(path)
	expect.OK(t, err)
	defer log.Close()
	for event, err := range log.Events(from) {
		expect.OK(t, err)
		events = append(events, event)
	}
	return events
}

func TestALogReadsAQueueOnceItIsClosed(t *testing.T) {
	const jobs = 2500 // more than two pages
	path := filepath.Join(t.TempDir(), "q.db")
	q, err := queue.Open(path)
	expect.OK(t, err)
	stored, err := queue.NewTask[int]("task").EnqueueMany(t.Context(), q, make([]int, jobs), queue.Timeout(time.Minute))
	expect.OK(t, err)
	if _, err := eventlog.Open(path); !errors.Is(err, errs.ErrLocked) {
		t.Errorf("beside a writer: got %v", err)
	}
	if _, err := eventlog.Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating it again: got %v", err)
	}
	expect.OK(t, q.Close())

	events := readAll(t, path, 2)
	expect.Equal(t, "events", len(events), jobs-1)
	last, err := projection.Fold(events[len(events)-1:])
	expect.OK(t, err)
	expect.Equal(t, "the last job", last, stored[jobs-1])
}

func TestALogThatFollowsTheRulesIsAQueue(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "q.db"), time.Now()
	log, err := eventlog.Create(path)
	expect.OK(t, err)
	spec := eventlog.Spec{Task: "task", Queue: "default", Payload: []byte("1"), MaxAttempts: 1}
	for id := range int64(2) {
		expect.OK(t, log.Append(eventlog.Event{Kind: eventlog.Enqueued, Job: id + 1, Time: now, Spec: spec}))
	}
	claimed := eventlog.Event{Kind: eventlog.Claimed, Job: 2, Time: now, Attempt: 1, WorkerID: "w"}
	for _, bad := range []eventlog.Event{{Kind: "teleported", Time: now}, {Time: now}, {Kind: eventlog.Announced}} {
		if err := log.Append(claimed, bad); !errors.Is(err, errs.ErrInvalid) {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
	expect.OK(t, log.Append(claimed, eventlog.Event{Kind: eventlog.Succeeded, Job: 2, Time: now, Attempt: 1}))
	expect.OK(t, log.Close())

	q, err := queue.Open(path)
	expect.OK(t, err)
	job, err := q.Get(t.Context(), 2)
	expect.OK(t, errors.Join(err, q.Verify(t.Context()), q.Close()))
	expect.Equal(t, "the spec", job.Spec, spec)
	expect.Equal(t, "the state", job.State, queue.Succeeded)
	expect.Equal(t, "the run time", job.RunAt, now.UTC())
	expect.Equal(t, "events", len(readAll(t, path, -1)), 4)
}

func TestALogOpenedToReadTakesNoEvents(t *testing.T) {
	path := filepath.Join(t.TempDir(), "q.db")
	created, err := eventlog.Create(path)
	expect.OK(t, errors.Join(err, created.Close()))
	log, err := eventlog.Open(path)
	expect.OK(t, err)
	if err := log.Append(eventlog.Event{Kind: eventlog.Announced, Time: time.Now()}); !errors.Is(err, errs.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
	expect.OK(t, log.Close())
	expect.Equal(t, "events", len(readAll(t, path, 1)), 0)
}
