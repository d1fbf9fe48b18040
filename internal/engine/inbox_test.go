package engine_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

// stall holds up the commit of two jobs, whose caller gives up.
func (q *rig) stall() (resume func()) {
	resumed := make(chan struct{})
	q.wrapCommits(func(commit func() error) error {
		<-resumed
		return commit()
	})
	fails(q.t, q.doBriefly(twoJobs("")), queue.ErrOutcomeUnknown)
	return func() {
		close(resumed)
		synctest.Wait()
	}
}

func (q *rig) doBriefly(call backend.Call) error {
	ctx, cancel := context.WithTimeout(q.t.Context(), time.Millisecond)
	defer cancel()
	return q.engine.Do(ctx, call)
}

func TestAWriteThatIsAbandonedDuringAStallIsNeitherKeptNorStored(t *testing.T) {
	for _, patient := range []int{0, 3, 50} {
		withRig(t, func(t *testing.T, q *rig) {
			resume := q.stall()
			for range patient {
				go func() { q.ok(q.do(twoJobs(""))) }()
			}
			var abandoned []weak.Pointer[backend.Enqueue]
			for range 5 {
				alone, batched := twoJobs(""), twoJobs("")
				abandoned = append(abandoned, weak.Make(alone), weak.Make(batched))
				equal(t, "the error of a write", q.doBriefly(alone), context.DeadlineExceeded)
				equal(t, "the error of a batch", q.doBriefly(&backend.Batch{Writes: []backend.Write{batched}}), context.DeadlineExceeded)
			}
			runtime.GC()
			if slices.ContainsFunc(abandoned, func(p weak.Pointer[backend.Enqueue]) bool { return p.Value() != nil }) {
				t.Error("an abandoned write is still in memory")
			}
			resume()
			equal(t, "the jobs", q.stats().Queued, int64(2+2*patient))
		})
	}
}

func TestExchangesPastTheLimitAreRefusedDuringAStall(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		result := []byte(`"` + strings.Repeat("x", queue.MaxValueBytes-2) + `"`)
		exchange := func(reports int) *backend.Exchange {
			return &backend.Exchange{
				Worker:  projection.WorkerInfo{ID: "w", Name: "w"},
				Reports: slices.Repeat([]rules.Report{{Claim: 1, Outcome: "succeeded", Result: result}}, reports),
			}
		}
		resume := q.stall()
		for range 2 {
			fails(t, q.doBriefly(exchange(256)), context.DeadlineExceeded)
		}
		fails(t, q.doBriefly(exchange(0)), queue.ErrUnavailable, "waiting for the disk")
		resume()
		expect.OK(t, q.do(exchange(0)))
	})
}
