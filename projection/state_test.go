package projection_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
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
			if want := legal[kind]; job.State != want || want == "" && !errors.Is(err, errs.ErrDamaged) {
				t.Errorf("%q after %q: got %q, %v; want %q", kind, history, job.State, err, want)
			}
		}
	}
}
