package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

const (
	postgresConnections = 72
	walSegments         = 6 // of 16 MiB: more than a run of a second fills
)

type riverPostgres struct {
	riverQueue[pgx.Tx]
	server *daemon
	pool   *pgxpool.Pool
}

func findPostgres() (string, error) {
	return findProgram("postgres", "/usr/lib/postgresql/*/bin/postgres", "postgresql")
}

func openRiverPostgres(ctx context.Context, dir string) (system, error) {
	server, err := newDaemon(dir, syscall.SIGQUIT)
	if err != nil {
		return nil, err
	}
	r := &riverPostgres{server: server}
	err = r.start(ctx, dir)
	if err == nil {
		r.riverQueue, err = newRiver(ctx, riverpgxv5.New(r.pool), false)
	}
	if err == nil {
		err = r.warmUp(ctx)
	}
	if err == nil {
		err = errorOf(r.pool.Exec(ctx, "checkpoint")) // It recycles the log files.
	}
	if err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *riverPostgres) start(ctx context.Context, dir string) error {
	program, err := findPostgres()
	if err != nil {
		return err
	}
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644); err != nil { // The folder is private.
		return err
	}
	initdb := r.server.command(filepath.Join(filepath.Dir(program), "initdb"), "--pgdata", homePath+"/data",
		"--username=bench", "--auth=md5", "--pwfile", homePath+"/password", "--no-locale", "--encoding=UTF8", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	r.pool, err = pgxpool.New(ctx, fmt.Sprintf("postgres://bench:%s@127.0.0.1:%s/postgres?sslmode=disable&pool_max_conns=%d",
		password, r.server.port, postgresConnections))
	if err != nil {
		return err
	}
	cmd := r.server.command(program, "-D", homePath+"/data", "-h", "127.0.0.1", "-p", r.server.port, "-k", "",
		"--shared_buffers=512MB", "--min_wal_size=1GB", "--max_wal_size=8GB", "--jit=off")
	if err := r.server.start(ctx, cmd, r.pool.Ping); err != nil {
		return err
	}
	return expectSettings(map[string]string{"fsync": "on", "synchronous_commit": "on"}, func(name string) (value string, err error) {
		err = r.pool.QueryRow(ctx, "select current_setting($1)", name).Scan(&value)
		return value, err
	})
}

// warmUp spares the run what only a new server pays for: connecting, reading its catalog, and making log files.
func (r *riverPostgres) warmUp(ctx context.Context) error {
	for range walSegments {
		if _, err := r.pool.Exec(ctx, "select pg_logical_emit_message(false, '', ''), pg_switch_wal()"); err != nil {
			return err
		}
	}
	for range postgresConnections {
		tx, err := r.pool.Begin(ctx)
		if err != nil {
			return err
		}
		defer tx.Rollback(ctx) //nolint:errcheck // It holds its connection until all are open. The audit would see a job that stayed.
		if _, err := r.inserter.InsertManyFastTx(ctx, tx, []river.InsertManyParams{{Args: riverArgs{}}}); err != nil {
			return err
		}
	}
	return nil
}

func (r *riverPostgres) count(ctx context.Context) (stored counts, err error) {
	err = r.pool.QueryRow(ctx, riverCountQuery).Scan(&stored.unfinished, &stored.finished)
	return stored, err
}

func (r *riverPostgres) close() error {
	if r.pool != nil {
		r.pool.Close()
	}
	return r.server.close()
}
