package conformance_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/queue"
)

func (q *rig) ok(err error) {
	q.t.Helper()
	if err != nil {
		q.t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.1000s\nwant %.1000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.1000q does not contain %q", text, part)
		}
	}
}

// fails expects an error that matches kind and whose text has the given parts.
func fails(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %q with %q", err, kind, parts)
		return
	}
	contains(t, err.Error(), parts...)
}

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
