package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func TestSearchAndSinceSeeAJobAsItStoodAtThePoint(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", email{To: "Zoë@Example.com"})
		q.MustEnqueue("task", "100% <sure>.*", queue.Delay(time.Hour))
		q.Clock.Advance(time.Minute)
		q.RunOnce(q.WorkerFor("task", testqueue.Returning(errBoom)))
		q.Clock.Advance(time.Minute)
		q.RunOnce(q.WorkerFor("task", refuseConnection))

		for _, c := range []struct {
			minute time.Duration
			filter queue.Filter
			want   []int64
		}{
			{0, queue.Filter{Search: "ZOË@example"}, []int64{1}},
			{0, queue.Filter{Search: "% <sure>"}, []int64{2}},
			{0, queue.Filter{Search: ".*"}, []int64{2}},
			{0, queue.Filter{Search: "boom"}, nil},
			{1, queue.Filter{Search: "boom"}, []int64{1}},
			{2, queue.Filter{Search: "boom"}, nil},
			{2, queue.Filter{Search: "refused", State: queue.Retrying}, []int64{1}},
			{2, queue.Filter{Search: "refused", State: queue.Dead}, nil},
			{0, queue.Filter{Since: epoch}, []int64{1, 2}},
			{0, queue.Filter{Since: epoch.Add(1)}, nil},
			{1, queue.Filter{Since: epoch.Add(time.Minute)}, []int64{1}},
			{1, queue.Filter{Since: epoch.Add(2 * time.Minute)}, nil},
			{2, queue.Filter{Since: epoch.Add(2 * time.Minute), Search: "zoë"}, []int64{1}},
		} {
			at := epoch.Add(c.minute * time.Minute)
			what := "searching " + c.filter.Search + " since " + c.filter.Since.String() + " at " + at.String()
			expect.Equal(t, what, ids(expect.All(t, q.At(queue.AtTime(at)).List(q.Ctx, c.filter))), c.want)
			if at.Equal(q.Now()) {
				expect.Equal(t, what+", the present", ids(q.MustList(c.filter)), c.want)
			}
		}
	})
}
