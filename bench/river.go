package main

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

var riverLogger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

type riverArgs struct{ payload }

func (riverArgs) Kind() string { return "noop" }

type riverSQLite struct {
	db       *sql.DB
	inserter *river.Client[*sql.Tx]
}

func openRiverSQLite(ctx context.Context, dir string) (system, error) {
	db, err := openSQLite(ctx, dir, func(db *sql.DB) error {
		migrator, err := rivermigrate.New(riversqlite.New(db), &rivermigrate.Config{Logger: riverLogger})
		if err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	inserter, err := river.NewClient(riversqlite.New(db), riverConfig())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return riverSQLite{db, inserter}, nil
}

func riverConfig() *river.Config {
	return &river.Config{FetchCooldown: time.Millisecond, FetchPollInterval: time.Millisecond, PollOnly: true, Logger: riverLogger}
}

func (r riverSQLite) enqueue(ctx context.Context, job payload) error {
	return r.enqueueMany(ctx, []payload{job}) // Insert would also read the new row back.
}

func (r riverSQLite) enqueueMany(ctx context.Context, jobs []payload) error {
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i].Args = riverArgs{job}
	}
	_, err := r.inserter.InsertManyFast(ctx, params)
	return err
}

func (r riverSQLite) work(ctx context.Context, workers int, handle func(payload)) error {
	config := riverConfig()
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverArgs]) error {
		handle(job.Args.payload)
		return nil
	}))
	client, err := river.NewClient(riversqlite.New(r.db), config)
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

func (r riverSQLite) count(ctx context.Context) (stored counts, err error) {
	const query = "select count(*) filter (where state != 'completed'), count(*) filter (where state = 'completed') from river_job"
	err = r.db.QueryRowContext(ctx, query).Scan(&stored.unfinished, &stored.finished)
	return stored, err
}

func (r riverSQLite) close() error { return r.db.Close() }
