package projection_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

func chainOf(kinds string) (events []eventlog.Event) {
	for i, kind := range strings.Fields(kinds) {
		events = append(events, eventlog.Event{Seq: int64(i + 1), Prev: int64(i), Job: 1, Kind: eventlog.Kind(kind)})
	}
	return events
}

func TestOnlyLegalTransitionsApply(t *testing.T) {
	type outcomes = map[eventlog.Kind]projection.State
	for history, legal := range map[string]outcomes{
		"":         {"enqueued": "queued"},
		"enqueued": {"claimed": "running", "cancelled": "cancelled"},
		"enqueued claimed": {
			"succeeded": "succeeded", "failed": "failed", "released": "queued", "cancelled": "cancelled", "noted": "running",
		},
		"enqueued claimed succeeded":      {},
		"enqueued claimed failed":         {"retried": "retrying", "dead": "dead", "cancelled": "cancelled"},
		"enqueued claimed failed dead":    {"retried": "retrying"},
		"enqueued claimed failed retried": {"claimed": "running", "retried": "retrying", "cancelled": "cancelled", "noted": "retrying"},
		"enqueued claimed cancelled":      {"retried": "retrying", "noted": "cancelled"},
	} {
		for _, kind := range eventlog.Kinds() {
			job, err := projection.Fold(chainOf(history + " " + string(kind)))
			if want := legal[kind]; job.State != want || want == "" && !errors.Is(err, eventlog.ErrDamaged) {
				t.Errorf("%q after %q: got %q, %v; want %q", kind, history, job.State, err, want)
			}
		}
	}
}

func TestAnEventOutOfItsPlaceIsDamage(t *testing.T) {
	for name, spoil := range map[string]func(*eventlog.Event){
		"a repeated number":    func(e *eventlog.Event) { e.Seq = 2 },
		"a broken chain":       func(e *eventlog.Event) { e.Prev = 1 },
		"a job enqueued twice": func(e *eventlog.Event) { e.Kind, e.Prev = eventlog.Enqueued, 0 },
		"no job":               func(e *eventlog.Event) { e.Job = 0 },
	} {
		live, events := projection.NewLive(), chainOf("enqueued claimed succeeded")
		ok(t, errors.Join(live.Apply(&events[0], nil), live.Apply(&events[1], nil)))
		spoil(&events[2])
		if err := live.Apply(&events[2], nil); !errors.Is(err, eventlog.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
