package conformance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A crowd's jobs have ids from 1, and each id decides all about its job.
const crowd = 3000

func crowdTask(id int64) string  { return []string{"even", "odd"}[id%2] }
func crowdQueue(id int64) string { return []string{"a", "b", "c"}[id%3] }

func crowdState(id int64) queue.State {
	if id%500 == 0 {
		return queue.Cancelled
	}
	return []queue.State{queue.Queued, queue.Succeeded, queue.Succeeded, queue.Dead, queue.Retrying}[id%5]
}

// crowdIDs returns the ids for which matches is true.
func crowdIDs(matches func(id int64) bool) []int64 {
	return slices.DeleteFunc(upTo(crowd), func(id int64) bool { return !matches(id) })
}

func inState(states ...queue.State) func(int64) bool {
	return func(id int64) bool { return slices.Contains(states, crowdState(id)) }
}

func reversed(ids []int64) []int64 {
	slices.Reverse(ids)
	return ids
}

// fillWithCrowd enqueues at the epoch, works a second later, and cancels after another.
func (q *rig) fillWithCrowd() {
	var requests []queue.Request
	for _, id := range upTo(crowd) {
		options := []queue.Option{queue.InQueue(crowdQueue(id))}
		if inState(queue.Queued, queue.Cancelled)(id) {
			options = append(options, queue.Delay(time.Hour))
		}
		requests = append(requests, queue.Request{Task: crowdTask(id), Payload: fmt.Sprintf("Order %d.", id), Options: options})
	}
	q.OK(expect.ErrorOf(q.EnqueueMany(q.Ctx, requests)))
	q.Clock.Advance(time.Second)
	handler := func(_ context.Context, job *rawJob) error {
		return map[queue.State]error{queue.Dead: worker.Permanent(errBoom), queue.Retrying: errBoom}[crowdState(job.ID)]
	}
	w := q.WorkerFor("even", handler, worker.Concurrency(100))
	testqueue.Handle(w, "odd", handler)
	q.Drain(w)
	q.Clock.Advance(time.Second)
	for _, id := range crowdIDs(inState(queue.Cancelled)) {
		q.OK(q.Cancel(q.Ctx, id))
	}
}

func TestFiltersSelectExactlyAmongThousands(t *testing.T) {
	cases := []struct {
		filter queue.Filter
		want   []int64
	}{
		{queue.Filter{}, upTo(crowd)},
		{queue.Filter{Newest: true}, reversed(upTo(crowd))},
		{queue.Filter{Limit: 1}, upTo(1)},
		{queue.Filter{Limit: 1024}, upTo(1024)},
		{queue.Filter{Limit: 1025, Newest: true}, reversed(upTo(crowd))[:1025]},
		{queue.Filter{State: queue.Queued}, crowdIDs(inState(queue.Queued))},
		{queue.Filter{State: queue.Succeeded}, crowdIDs(inState(queue.Succeeded))},
		{queue.Filter{State: queue.Cancelled, Newest: true}, reversed(crowdIDs(inState(queue.Cancelled)))},
		{queue.Filter{State: queue.Failed}, crowdIDs(inState(queue.Retrying, queue.Dead))},
		{queue.Filter{State: queue.Running}, nil},
		{queue.Filter{State: queue.Waiting}, nil},
		{queue.Filter{Task: "missing"}, nil},
		{queue.Filter{Task: "even", Queue: "a", State: queue.Dead}, crowdIDs(func(id int64) bool { return id%30 == 18 })},
		{queue.Filter{Since: epoch.Add(2 * time.Second)}, crowdIDs(inState(queue.Cancelled))},
		{queue.Filter{Search: "order 2999."}, []int64{2999}},
		{queue.Filter{Search: "BOOM", Limit: 3}, []int64{3, 4, 8}},
		{queue.Filter{IDs: []int64{9, 0, 2, 9, -4, crowd + 1}}, []int64{2, 9}},
		{queue.Filter{IDs: upTo(2100), Newest: true, State: queue.Dead}, reversed(crowdIDs(inState(queue.Dead))[:420])},
	}
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		for _, when := range []string{"between checkpoints", "after a restart"} {
			for i, c := range cases {
				expect.Equal(t, fmt.Sprint("filter ", i, " ", when), ids(q.MustList(c.filter)), c.want)
			}
			stats := q.MustStats()
			expect.Equal(t, "counts "+when, stats.Counts, queue.Counts{Queued: 594, Succeeded: 1200, Dead: 600, Retrying: 600, Cancelled: 6, Retries: 600})
			expect.Equal(t, "jobs in one queue "+when, stats.Queues["b"].Total(), crowd/3)
			q.Restart()
		}
	}, testqueue.CheckpointEvery(1000))
}

func TestSearchFindsAnEscapedCharacter(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, payload := range []string{`"Caf\u00e9"`, `"cafe"`, `{"café":1}`} {
			q.MustEnqueue("task", json.RawMessage(payload))
		}
		expect.Equal(t, "jobs", ids(q.MustList(queue.Filter{Search: "CAFÉ"})), []int64{1, 3})
	})
}

func TestAListMissesNothingWhileItsLoopChangesTheQueue(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", crowd)
		var seen []int64
		for job, err := range q.List(q.Ctx, queue.Filter{}) {
			q.OK(err)
			seen = append(seen, job.ID)
			if job.ID == 1 {
				q.Drain(q.WorkerFor("task", succeed, worker.Concurrency(500)))
			}
		}
		expect.Equal(t, "jobs", seen, upTo(crowd))
	}, testqueue.CheckpointEvery(700))
}

func TestLargePayloadsSpanPagesWithoutGaps(t *testing.T) {
	const jobs = 10
	eachMode(t, func(t *testing.T, q *rig) {
		q.OK(expect.ErrorOf(q.EnqueueMany(q.Ctx, slices.Repeat([]queue.Request{withPayload(ofSize(valueBytes))}, jobs))))
		expect.Equal(t, "jobs", ids(q.MustList(queue.Filter{})), upTo(jobs))
		expect.Equal(t, "events", seqs(q.MustEvents(0)), upTo(jobs))
	})
}
