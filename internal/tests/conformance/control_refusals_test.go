package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestBadKeysAndNamesAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, name := range badNames {
			for _, option := range []queue.Option{queue.Key(name), queue.Unique(name), queue.Idempotent(name)} {
				q.expectRefused(withOption(option), why)
			}
			for _, err := range []error{
				q.Pause(q.Ctx, name), q.Resume(q.Ctx, name), q.SetLimit(q.Ctx, name, queue.Limit{Rate: 1}), q.SetSchema(q.Ctx, name, emailSchema),
				q.SetSchedule(q.Ctx, queue.Schedule{Name: name, Cron: "@daily", Job: request()}),
				q.SetSchedule(q.Ctx, queue.Schedule{Name: "s", Cron: "@daily", Job: queue.Request{Task: name}}),
			} {
				expect.Fails(t, err, queue.ErrInvalid, why)
			}
		}
		q.expectNothingStored()
	})
}

func TestBadParentsAreRefusedWithTheirWholeBatch(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, option := range map[string]queue.Option{
			"job 99 not found": queue.After(99), "job 0 not found": queue.After(0), "job -1 not found": queue.After(-1),
			"job 1 not found": queue.After(1), // The id that the batch's own first entry would get.
			"index 1":         queue.AfterEntries(1), "index 2": queue.AfterEntries(2), "index -1": queue.AfterEntries(-1),
			"limit is 100000": queue.After(upTo(queue.MaxParents + 1)...),
		} {
			expect.Fails(t, expect.ErrorOf(q.EnqueueMany(q.Ctx, []queue.Request{request(), request(option), request()})), queue.ErrInvalid, "entry 2 of 3", why)
		}
		expect.Fails(t, expect.ErrorOf(q.Enqueue(q.Ctx, "task", nil, queue.After(7))), queue.ErrNotFound, "parent job 7")
		q.expectNothingStored()
	})
}

func TestBadLimitsAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for limit, why := range map[queue.Limit]string{
			{Concurrency: -1}: "concurrency", {Rate: -1}: "at least 1", {Per: time.Second}: "pause the queue",
			{Rate: 1, Per: -1}: "period", {Rate: 1, Per: 400 * day, PerKey: true}: "a year",
		} {
			expect.Fails(t, q.SetLimit(q.Ctx, "mail", limit), queue.ErrInvalid, why)
		}
		q.expectNothingStored()
	})
}

func TestBadSchedulesAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, s := range map[string]queue.Schedule{
			"never fires":       {Cron: "0 0 30 2 *", Job: request()},
			"not a cron":        {Cron: "61 * * * *", Job: request()},
			"empty":             {Job: request()},
			"unknown time zone": {Cron: "@daily", Zone: "Mars/Olympus", Job: request()},
			"a second or more":  {Cron: queue.Every(0), Job: request()},
			"1970 to 2261":      {Cron: queue.Every(280 * 365 * day), Job: request()},
			"a delay":           {Cron: "@daily", Job: request(queue.Delay(time.Hour))},
			"idempotency key":   {Cron: "@daily", Job: request(queue.Idempotent("k"))},
			"parents":           {Cron: "@daily", Job: request(queue.After(1))},
			"JSON":              {Cron: "@daily", Job: withPayload(make(chan int))},
		} {
			s.Name = "s"
			expect.Fails(t, q.SetSchedule(q.Ctx, s), queue.ErrInvalid, why)
			expect.Fails(t, s.Check(), queue.ErrInvalid, why)
		}
		expect.Fails(t, q.RemoveSchedule(q.Ctx, "s"), queue.ErrNotFound, `schedule "s"`)
		q.expectNothingStored()
	})
}

func TestBrokenSchemasAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for schema, why := range map[string]string{
			``: "not JSON", `{`: "not JSON", `{"type": "text"}`: "/type", `{"pattern": "("}`: "/pattern",
			`{"$ref": "#/$defs/none"}`: "none", `7`: "broken", `null`: "broken",
		} {
			expect.Fails(t, q.SetSchema(q.Ctx, "task", []byte(schema)), queue.ErrInvalid, why)
		}
		q.expectNothingStored()
	})
}

func TestSenselessBulkCallsAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, err := range map[string]error{
			"cannot be retried":   expect.ErrorOf(q.RetryAll(q.Ctx, queue.Filter{State: queue.Succeeded})),
			"cannot be cancelled": expect.ErrorOf(q.CancelAll(q.Ctx, queue.Filter{State: queue.Dead})),
			"unknown state":       expect.ErrorOf(q.CancelAll(q.Ctx, queue.Filter{State: "done"})),
			"spread is -1s":       expect.ErrorOf(q.RetryAll(q.Ctx, queue.Filter{}, queue.Spread(-time.Second))),
			"only retries":        expect.ErrorOf(q.CancelAll(q.Ctx, queue.Filter{}, queue.Spread(time.Second))),
		} {
			expect.Fails(t, err, queue.ErrInvalid, why)
		}
		q.expectNothingStored()
	})
}
