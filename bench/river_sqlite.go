package main

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver/riversqlite"
)

type riverSQLite struct {
	riverQueue[*sql.Tx]
	db *sql.DB
}

func openRiverSQLite(ctx context.Context, dir string) (_ system, err error) {
	var r riverSQLite
	r.db, err = openSQLite(ctx, dir, func(db *sql.DB) (err error) {
		r.riverQueue, err = newRiver(ctx, riversqlite.New(db), true)
		return err
	})
	return r, err
}

func (r riverSQLite) count(ctx context.Context) (stored counts, err error) {
	err = r.db.QueryRowContext(ctx, riverCountQuery).Scan(&stored.unfinished, &stored.finished)
	return stored, err
}

func (r riverSQLite) close() error { return r.db.Close() }
