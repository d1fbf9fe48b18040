package conformance_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// The limits are spelt out here, so that a change to the package's constants fails a test.
const (
	valueBytes = 512 << 10
	valueDepth = 200
	nameBytes  = 255
	batchJobs  = 1_000_000
	batchBytes = 256 << 20
)

func ofSize(bytes int) json.RawMessage {
	return json.RawMessage(`"` + strings.Repeat("x", bytes-2) + `"`)
}

func ofDepth(levels int) json.RawMessage {
	return json.RawMessage(strings.Repeat("[", levels-1) + `{"a":"\"[{"}` + strings.Repeat("]", levels-1))
}

func TestValuesAtTheirLimitsPass(t *testing.T) {
	wide := json.RawMessage("[" + strings.Repeat("[],", 2*valueDepth) + "0]")
	eachMode(t, func(t *testing.T, q *rig) {
		for _, value := range []json.RawMessage{ofSize(valueBytes), ofDepth(valueDepth), wide} {
			id := q.MustEnqueue("echo", value).ID
			q.Drain(q.WorkerFor("echo", echo))
			expect.Equal(t, "the result", string(q.MustGet(id).Result), string(value))
		}
	})
}

func TestPayloadsPastTheirLimitsAreRefused(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.expectRefused(withPayload(ofSize(valueBytes+1)), "512 KiB")
		q.expectRefused(withPayload(ofDepth(valueDepth+1)), "200 levels")
		q.expectRefused(withPayload(ofDepth(1_000_000)), "200 levels")
		q.expectNothingStored()
	})
}

func TestAGoValueOfAnyDepthIsRefused(t *testing.T) {
	type link struct{ Next *link }
	var array, object any
	var list *link
	for range 1_000_000 {
		array, list = []any{array}, &link{list}
	}
	for range 20_000 {
		object = map[string]any{"a": object}
	}
	eachMode(t, func(_ *testing.T, q *rig) {
		for _, deep := range []any{array, object, list} {
			q.expectRefused(withPayload(deep), "200 levels")
		}
		q.expectNothingStored()
	})
}

func TestAResultThatCannotBeStoredFailsItsAttempt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, result := range map[string]any{"512 KiB": ofSize(valueBytes + 1), "200 levels": ofDepth(valueDepth + 1), "NaN": math.NaN()} {
			id := q.MustEnqueue("task", nil, queue.MaxAttempts(1)).ID
			q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
				expect.Fails(t, job.SetResult(result), queue.ErrInvalid, why)
				return nil
			}))
			q.ExpectStory(id, "enqueued claimed failed:error dead:exhausted")
			expect.Contains(t, q.MustGet(id).LastError, why)
			expect.Equal(t, "the result", q.MustGet(id).Result, nil)
		}
	})
}

func TestNamesAreLimited(t *testing.T) {
	longest := strings.Repeat("€", nameBytes/len("€"))
	eachMode(t, func(t *testing.T, q *rig) {
		for name, why := range map[string]string{
			"": "empty", longest + "x": "255", "a\xff": "UTF-8", "a\x00": "control", "a\nb": "control", "\u009b": "control",
		} {
			q.expectRefused(queue.Request{Task: name}, why)
			for _, option := range []func(string) queue.Option{queue.InQueue, queue.Key, queue.Unique, queue.Idempotent} {
				q.expectRefused(withOption(option(name)), why)
			}
		}
		q.expectNothingStored()

		id := q.MustEnqueue(longest, nil, queue.InQueue(longest)).ID
		q.Drain(q.WorkerFor(longest, succeed))
		q.Restart()
		expect.Equal(t, "jobs", ids(q.MustList(queue.Filter{Task: longest, Queue: longest, State: queue.Succeeded})), []int64{id})
	})
}

func TestOptionsAtTheirEdgesAreKept(t *testing.T) {
	first, last := time.Unix(0, 0).UTC(), time.Date(2262, 1, 1, 0, 0, 0, -1, time.UTC)
	eachMode(t, func(t *testing.T, q *rig) {
		want := []queue.Job{
			q.MustEnqueue("task", nil, queue.RunAt(first), queue.Priority(math.MinInt32), queue.MaxAttempts(1), queue.Timeout(1), queue.Backoff(0, 0)),
			q.MustEnqueue("task", nil, queue.RunAt(last), queue.Priority(math.MaxInt32), queue.MaxAttempts(1e9),
				queue.Timeout(math.MaxInt64), queue.Backoff(math.MaxInt64, math.MaxInt64)),
		}
		q.Restart()
		expect.Equal(t, "jobs", q.MustList(queue.Filter{}), want)
		expect.Equal(t, "run times", []time.Time{want[0].RunAt, want[1].RunAt}, []time.Time{first, last})
		expect.Equal(t, "the shortest timeout", q.MustHistory(1)[0].Timeout, 1)
		expect.Equal(t, "the longest timeout", q.MustHistory(2)[0].Timeout, math.MaxInt64)
	})
}

func TestABatchOfTooManyJobsIsRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		_, err := queue.NewTask[struct{}]("task").EnqueueMany(q.Ctx, q.Queue, make([]struct{}, batchJobs+1))
		expect.Fails(t, err, queue.ErrInvalid, "1000000 jobs")
		q.expectNothingStored()
	})
}

// huge skips a test that needs gigabytes of memory, unless it was asked for.
func huge(t *testing.T) {
	if os.Getenv("REWINDQ_TEST_HUGE") == "" {
		t.Skip("set REWINDQ_TEST_HUGE=1 to run it")
	}
}

func TestHugePayloadIsRefusedForItsOwnLimit(t *testing.T) {
	huge(t)
	eachMode(t, func(_ *testing.T, q *rig) {
		q.expectRefused(withPayload(ofSize(batchBytes+1)), "512 KiB")
		q.expectNothingStored()
	})
}

func TestHugeBatchOfTheMostJobs(t *testing.T) {
	huge(t)
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", batchJobs)
		expect.Equal(t, "queued", q.MustStats().Queued, batchJobs)
	})
}

func TestHugeBatchOfTheMostBytes(t *testing.T) {
	huge(t)
	full := slices.Repeat([]queue.Request{withPayload(ofSize(valueBytes))}, batchBytes/valueBytes)
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Fails(t, expect.ErrorOf(q.EnqueueMany(q.Ctx, slices.Concat(full, []queue.Request{withPayload(0)}))), queue.ErrInvalid, "256 MiB")
		q.OK(expect.ErrorOf(q.EnqueueMany(q.Ctx, full)))
		expect.Equal(t, "queued", q.MustStats().Queued, int64(len(full)))
	})
}
