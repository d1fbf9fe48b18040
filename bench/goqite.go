package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"maragu.dev/goqite"
)

// goqiteSchema reads the file from goqite's module, which does not export it.
func goqiteSchema(ctx context.Context) ([]byte, error) {
	dir, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "maragu.dev/goqite").Output()
	if err != nil {
		return nil, fmt.Errorf("find goqite's module (run the benchmark from its own folder): %w", err)
	}
	return os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema_sqlite.sql"))
}

type goqiteQueue struct {
	db      *sql.DB
	queue   *goqite.Queue
	deleted atomic.Int64 // a finished job leaves no row to count
}

func openGoqite(ctx context.Context, dir string) (system, error) {
	db, err := openSQLite(ctx, dir, func(db *sql.DB) error {
		schema, err := goqiteSchema(ctx)
		if err == nil {
			_, err = db.ExecContext(ctx, string(schema))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// The long timeout keeps a job from running twice when its worker waits for the connection.
	return &goqiteQueue{db: db, queue: goqite.New(goqite.NewOpts{DB: db, Name: "jobs", Timeout: time.Hour})}, nil
}

func (g *goqiteQueue) enqueue(ctx context.Context, job payload) error {
	return g.enqueueMany(ctx, []payload{job}) // Send is this same transaction.
}

func (g *goqiteQueue) enqueueMany(ctx context.Context, jobs []payload) error {
	tx, err := g.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		body, err := json.Marshal(job)
		if err == nil {
			err = g.queue.SendTx(ctx, tx, goqite.Message{Body: body})
		}
		if err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// work does without goqite's job runner, which sleeps whenever its slots are full.
func (g *goqiteQueue) work(ctx context.Context, workers int, handle func(payload)) error {
	return repeat(ctx, workers, func() error {
		message, err := g.queue.ReceiveAndWait(ctx, time.Millisecond)
		if err != nil {
			if errors.Is(err, ctx.Err()) {
				return nil
			}
			return err
		}
		if err := decodeFor(handle, message.Body); err != nil {
			return err
		}
		if err := g.queue.Delete(context.WithoutCancel(ctx), message.ID); err != nil {
			return err
		}
		g.deleted.Add(1)
		return nil
	})
}

func (g *goqiteQueue) count(ctx context.Context) (counts, error) {
	stored := counts{finished: g.deleted.Load()}
	err := g.db.QueryRowContext(ctx, "select count(*) from goqite").Scan(&stored.unfinished)
	return stored, err
}

func (g *goqiteQueue) close() error { return g.db.Close() }
