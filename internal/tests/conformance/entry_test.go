package conformance_test

import (
	"errors"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestARefusedBatchNamesItsEntry(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		_, err := q.EnqueueMany(q.Ctx, []queue.Request{{Task: "task"}, {Task: "task", Options: []queue.Option{queue.After(9)}}})
		expect.Fails(t, err, queue.ErrNotFound, "entry 2 of 2: parent job 9")
		if entry, ok := errors.AsType[*queue.EntryError](err); !ok || entry.Index != 1 {
			t.Errorf("got %#v, want an EntryError for index 1", err)
		}
	})
}
