package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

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
	option  func(r *featured, n int64) queue.Option // of the nth job
	during  func(context.Context, *worker.Job[payload]) error
}

var features = []feature{
	{name: "keys", option: randomKey},
	{name: "key-limit", option: randomKey, prepare: limitTo(queue.Limit{PerKey: true, Concurrency: 2, Rate: 100})},
	{name: "queue-limit", prepare: limitTo(queue.Limit{Concurrency: 10_000, Rate: 1_000_000})},
	{name: "unique", option: func(_ *featured, n int64) queue.Option { return queue.Unique(scatteredKey(n)) }},
	{name: "idempotent", option: func(_ *featured, n int64) queue.Option { return queue.Idempotent(scatteredKey(n)) }},
	{name: "dependencies", option: afterItsChain},
	{name: "schema", prepare: setSchema},
	{name: "steps", during: takeStep},
	{name: "schedules", prepare: setSchedules},
	{name: "queues", option: func(_ *featured, n int64) queue.Option { return queue.InQueue(strconv.FormatInt(n%queueCount, 10)) }},
	{name: "delayed", prepare: enqueueDelayed},
}

// compareFeatures runs W5 plain, and with each feature in turn.
func compareFeatures(ctx context.Context, s settings, out io.Writer) error {
	s.contenders = []contender{{name: "plain", role: embedded, open: openRewindq}}
	for _, f := range s.features {
		s.contenders = append(s.contenders, contender{name: f.name, role: variant, open: f.opener(s)})
	}
	length := s.duration.String()
	if s.jobs > 0 {
		length = humanize.Comma(int64(s.jobs)) + " jobs"
	}
	fmt.Fprintf(out, "%d × %s each\n\n", s.runs, length)
	all, err := compare(ctx, s, workload{name: "W5", run: flowing(s.jobs)})
	if err == nil {
		printHeader(out)
		printWorkload(out, "W5     with one feature", jobsPerSecond, all)
	}
	return err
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

func setSchema(ctx context.Context, r *featured) error {
	return r.queue.SetSchema(ctx, rewindqTask.Name(), []byte(`{
		"type": "object", "required": ["text"], "additionalProperties": false,
		"properties": {"text": {"type": "string", "minLength": 1, "maxLength": 200}}
	}`))
}

func takeStep(ctx context.Context, job *worker.Job[payload]) error {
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
	r.neverDue = int64(r.settings.delayed)
	return enqueueRange(ctx, r.queue, 1, r.neverDue, func(int64) queue.Request {
		const day = 24 * time.Hour
		return queue.Request{Task: rewindqTask.Name(), Payload: newPayload(), Options: []queue.Option{queue.Delay(day + rand.N(day))}}
	})
}
