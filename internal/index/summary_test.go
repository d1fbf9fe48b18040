package index

import (
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestTheStoredSizeCountsEachKindOfEntry(t *testing.T) {
	r := newRig(t)
	for i, kind := range []eventlog.Kind{eventlog.Announced, eventlog.ScheduleSet, eventlog.SchemaSet, eventlog.Paused} {
		r.set(eventlog.Event{Kind: kind, Spec: eventlog.Spec{Task: "a", Queue: "a"}, Schedule: "a", Schema: []byte("true")})
		expect.Equal(t, "the size after "+string(kind), r.StoredSize(), []int{1, 2, 3, 5}[i]) // A pause also makes its queue known.
	}
}
