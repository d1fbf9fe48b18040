package engine_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/queue"
)

func twoJobs(request string) *backend.Enqueue {
	return &backend.Enqueue{Jobs: []rules.NewJob{{Spec: queue.Spec{Task: "task"}}, {Spec: queue.Spec{Task: "task"}}}, Once: backend.Once{Request: request}}
}

func (q *rig) enqueueOnce(request string) rules.Receipt {
	q.t.Helper()
	call := twoJobs(request)
	q.ok(q.do(call))
	return call.Reply
}

func TestARequestSentAgainToTheNextEngineHappensOnce(t *testing.T) {
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, q *rig) {
				var receipts []rules.Receipt
				for range 2 {
					receipts = append(receipts, q.enqueueOnce("enqueue"))
					q.ok(q.do(&backend.Cancel{ID: 1, Once: backend.Once{Request: "cancel"}}))
					q.ok(q.do(&backend.Retry{ID: 1, Once: backend.Once{Request: "retry"}}))
					restart(q, func() { time.Sleep(time.Minute) })
				}
				equal(t, "the second receipt", receipts[1], receipts[0])
				equal(t, "jobs", q.stats().Total(), 2)
				q.expectStory(1, "enqueued cancelled retried:manual")
			})
		})
	}
}

func TestARequestWhoseCommitFailedHappensOnce(t *testing.T) {
	for _, fault := range []commitFunc{refuse, loseReply} {
		withRig(t, func(t *testing.T, q *rig) {
			heal := q.wrapCommits(fault)
			fails(t, q.do(twoJobs("id")), queue.ErrOutcomeUnknown)
			heal()
			equal(t, "ids", q.enqueueOnce("id").IDs, []int64{1, 2})
			equal(t, "jobs", q.stats().Total(), 2)
		})
	}
}

func TestEachRequestIsRememberedForTenMinutesButNotForEver(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		var receipts []rules.Receipt
		request := func(minute int) string { return time.Duration(minute).String() }
		for minute := range 30 {
			receipts = append(receipts, q.enqueueOnce(request(minute)))
			old := max(minute-10, 0)
			equal(t, "an old receipt", q.enqueueOnce(request(old)), receipts[old])
			time.Sleep(time.Minute)
		}
		equal(t, "the ids of a forgotten request", q.enqueueOnce(request(0)).IDs, []int64{61, 62})
	}, checkpointEvery(1))
}

func TestARequestIDCannotServeAnotherRequest(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueueOnce("id")
		fails(t, q.do(&backend.Cancel{ID: 1, Once: backend.Once{Request: "id"}}), queue.ErrInvalid)
		q.expectStory(1, "enqueued")
	})
}

func TestWritesOfOneBatchShareACommitButNotTheirFates(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		again := twoJobs("id")
		batch := &backend.Batch{Writes: []backend.Write{
			twoJobs("id"), &backend.Enqueue{Jobs: []rules.NewJob{{}}}, again, &backend.Cancel{ID: 3}, &backend.Cancel{ID: 2},
		}}
		equal(t, "commits", q.commitsOf(func() { q.ok(q.do(batch)) }), 1)
		for i, want := range []error{nil, queue.ErrInvalid, nil, queue.ErrNotFound, nil} {
			fails(t, batch.Reply[i], want)
		}
		equal(t, "the ids of the repeat", again.Reply.IDs, []int64{1, 2})
		q.expectStory(2, "enqueued cancelled")
	})
}
