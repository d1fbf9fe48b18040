package main

import (
	"testing"

	"github.com/rewindq/rewindq/queue"
)

// A kind that is added to the log without words here would print as a bare name.
func TestEveryKindOfEventIsDescribed(t *testing.T) {
	reasons := map[queue.Kind]queue.Reason{
		queue.EventRetried: queue.ReasonManual, queue.EventDead: queue.ReasonExhausted,
		queue.EventReleased: queue.ReasonSnooze, queue.EventCancelled: queue.ReasonParent,
	}
	for _, kind := range queue.Kinds() {
		if eventDetail(queue.Event{Kind: kind, Reason: reasons[kind], Schedule: "nightly"}) == "" {
			t.Errorf("events has no words for %s", kind)
		}
	}
}
