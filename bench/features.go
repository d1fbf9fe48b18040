package main

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const (
	keyCount      = 100_000
	queueCount    = 1000
	scheduleCount = 1000
	chainCount    = 64 // of dependent jobs: one for each worker
)

// A feature is one way of using rewindq in W5. Each of its hooks may be nil.
type feature struct {
	name    string
	prepare func(context.Context, *featured) error
	options func(r *featured, n int64) []queue.Option // of the nth job
	size    func() int                                // of a payload, in bytes
	during  func(context.Context, *worker.Job[padded]) error
	beside  []watcher
	volume  bool // it is measured in bytes against the disk, and not in jobs against plain
}

var plain = feature{name: "plain"}

var features = []feature{
	plain,
	{name: "keys", options: one(randomKey)},
	{name: "key-limit", options: one(randomKey), prepare: limitTo(queue.Limit{PerKey: true, Concurrency: 2, Rate: 100})},
	{name: "queue-limit", prepare: limitTo(queue.Limit{Concurrency: 10_000, Rate: 1_000_000})},
	{name: "unique", options: one(func(_ *featured, n int64) queue.Option { return queue.Unique(scatteredKey(n)) })},
	{name: "idempotent", options: one(func(_ *featured, n int64) queue.Option { return queue.Idempotent(scatteredKey(n)) })},
	{name: "dependencies", options: one(afterItsChain)},
	{name: "schema", prepare: setSchema},
	{name: "steps", during: takeStep},
	{name: "schedules", prepare: setSchedules},
	{name: "queues", options: one(func(_ *featured, n int64) queue.Option { return queue.InQueue(strconv.FormatInt(n%queueCount, 10)) })},
	{name: "delayed", prepare: enqueueDelayed},
	{name: "backlog", prepare: enqueueBacklog},
	{name: "watched", beside: []watcher{followExport, pollDashboard, stallReader}},
	{name: "mixed", options: func(*featured, int64) []queue.Option { return mixedOptions() }, size: mixedSize, during: failSometimes},
	{name: "10KiB", size: func() int { return 10 << 10 }, volume: true},
	{name: "500KiB", size: func() int { return 500 << 10 }, volume: true},
}

func one(option func(*featured, int64) queue.Option) func(*featured, int64) []queue.Option {
	return func(r *featured, n int64) []queue.Option { return []queue.Option{option(r, n)} }
}

func randomKey(*featured, int64) queue.Option { return queue.Key(strconv.Itoa(rand.N(keyCount))) }

// scatteredKey differs for each n and is in no order, like a UUID: the hard case for an index.
func scatteredKey(n int64) string {
	const oddMultiplier = 0x9e3779b97f4a7c15
	return strconv.FormatUint(uint64(n)*oddMultiplier, 16)
}

func afterItsChain(r *featured, n int64) queue.Option {
	if parent := r.chainEnds[n%chainCount].Load(); parent != 0 {
		return queue.After(parent)
	}
	return queue.After()
}

func limitTo(limit queue.Limit) func(context.Context, *featured) error {
	return func(ctx context.Context, r *featured) error { return r.queue.SetLimit(ctx, queue.DefaultQueue, limit) }
}

const payloadSchema = `{
	"type": "object", "required": ["text"], "additionalProperties": false,
	"properties": {"text": {"type": "string", "minLength": 1, "maxLength": 200}}
}`

func setSchema(ctx context.Context, r *featured) error {
	return r.queue.SetSchema(ctx, rewindqTask.Name(), []byte(payloadSchema))
}

func takeStep(ctx context.Context, job *worker.Job[padded]) error {
	_, err := worker.Step(ctx, job, "step", func() (int64, error) { return job.ID, nil })
	return err
}

func setSchedules(ctx context.Context, r *featured) error {
	tick := queue.Request{Task: rewindqTask.Name(), Payload: newPayload(), Options: []queue.Option{queue.InQueue(tickQueue)}}
	for i := range scheduleCount {
		if err := r.queue.SetSchedule(ctx, queue.Schedule{Name: strconv.Itoa(i), Cron: queue.Every(time.Second), Job: tick}); err != nil {
			return err
		}
	}
	return nil
}

func enqueueDelayed(ctx context.Context, r *featured) error {
	r.prepared = int64(r.settings.delayed)
	return enqueueRange(ctx, r.queue, 1, r.prepared, func(int64) queue.Request {
		const day = 24 * time.Hour
		return queue.Request{Task: rewindqTask.Name(), Payload: newPayload(), Options: []queue.Option{queue.Delay(day + rand.N(day))}}
	})
}

func enqueueBacklog(ctx context.Context, r *featured) error {
	r.prepared = int64(r.settings.queued)
	return addQueued(ctx, r.queue, 1, r.prepared)
}
