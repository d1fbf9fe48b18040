package main

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

type riverArgs struct{ payload }

func (riverArgs) Kind() string { return "noop" }

const riverCountQuery = "select count(*) filter (where state != 'completed'), count(*) filter (where state = 'completed') from river_job"

// A riverQueue is River on either database.
type riverQueue[Tx any] struct {
	driver   riverdriver.Driver[Tx]
	pollOnly bool
	inserter *river.Client[Tx]
}

func newRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], pollOnly bool) (riverQueue[Tx], error) {
	r := riverQueue[Tx]{driver: driver, pollOnly: pollOnly}
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quietLogger})
	if err != nil {
		return r, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return r, err
	}
	r.inserter, err = river.NewClient(driver, r.config())
	return r, err
}

func (r riverQueue[Tx]) config() *river.Config {
	return &river.Config{FetchCooldown: time.Millisecond, FetchPollInterval: time.Millisecond, PollOnly: r.pollOnly, Logger: quietLogger}
}

func (r riverQueue[Tx]) enqueue(ctx context.Context, job payload) error {
	return r.enqueueMany(ctx, []payload{job}) // Insert would also read the new row back.
}

func (r riverQueue[Tx]) enqueueMany(ctx context.Context, jobs []payload) error {
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = riverArgs{job}
	}
	_, err := r.inserter.InsertManyFast(ctx, params)
	return err
}

func (r riverQueue[Tx]) work(ctx context.Context, workers int, handle func(payload)) error {
	config := r.config()
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverArgs]) error {
		handle(job.Args.payload)
		return nil
	}))
	client, err := river.NewClient(r.driver, config)
	if err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx) // The end of Start's context would abandon running jobs.
	if err := client.Start(lasting); err != nil {
		return err
	}
	<-ctx.Done()
	return client.Stop(lasting)
}
