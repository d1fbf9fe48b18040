package words

import (
	"testing"

	"github.com/rewindq/rewindq/eventlog"
)

// A kind that is added to the log without words here would print as a bare name.
func TestEveryKindOfEventIsDescribed(t *testing.T) {
	reasons := map[eventlog.Kind]eventlog.Reason{
		eventlog.Retried: eventlog.ReasonManual, eventlog.Dead: eventlog.ReasonExhausted,
		eventlog.Released: eventlog.ReasonSnooze, eventlog.Cancelled: eventlog.ReasonParent,
	}
	for _, kind := range eventlog.Kinds() {
		if Event(eventlog.Event{Kind: kind, Reason: reasons[kind], Schedule: "nightly"}) == "" {
			t.Errorf("events has no words for %s", kind)
		}
	}
}
