package conformance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func (q *rig) ok(err error) {
	q.t.Helper()
	expect.OK(q.t, err)
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	expect.Equal(t, what, got, want)
}

var contains, fails = expect.Contains, expect.Fails

// expectStory compares a job's events, notes aside, with a line like "enqueued claimed failed:panic".
func (q *rig) expectStory(id int64, want string) {
	q.t.Helper()
	var words []string
	for _, change := range q.history(id) {
		if change.Kind != queue.EventNoted {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s%s", change.Kind, change.Cause, change.Reason), ":"))
		}
	}
	equal(q.t, fmt.Sprint("the story of job ", id), strings.Join(words, " "), want)
}

func (q *rig) expectNothingStored() {
	q.t.Helper()
	equal(q.t, "events stored", q.stats().Seq, 0)
	equal(q.t, "the next id", q.enqueue("task", nil).ID, 1)
}

func receive[T any](q *rig, from <-chan T) (value T) {
	q.t.Helper()
	select {
	case value = <-from:
	case <-q.ctx.Done():
		q.t.Fatal("nothing arrived")
	}
	return value
}
