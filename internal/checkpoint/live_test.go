package checkpoint_test

import (
	"errors"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestAnEventOutOfItsPlaceIsDamage(t *testing.T) {
	for name, spoil := range map[string]func(*eventlog.Event){
		"a repeated number":    func(e *eventlog.Event) { e.Seq = 2 },
		"a broken chain":       func(e *eventlog.Event) { e.Prev = 1 },
		"a job enqueued twice": func(e *eventlog.Event) { e.Kind, e.Prev = eventlog.Enqueued, 0 },
		"no job":               func(e *eventlog.Event) { e.Job = 0 },
	} {
		live := checkpoint.New()
		events := []eventlog.Event{
			{Seq: 1, Job: 1, Kind: eventlog.Enqueued},
			{Seq: 2, Job: 1, Kind: eventlog.Claimed, Prev: 1},
			{Seq: 3, Job: 1, Kind: eventlog.Succeeded, Prev: 2},
		}
		expect.OK(t, errors.Join(live.Apply(&events[0], nil), live.Apply(&events[1], nil)))
		spoil(&events[2])
		if err := live.Apply(&events[2], nil); !errors.Is(err, errs.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
