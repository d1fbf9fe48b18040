package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3"
)

// openSQLite opens a new database, and has prepare make its tables.
func openSQLite(ctx context.Context, dir string, prepare func(*sql.DB) error) (*sql.DB, error) {
	address := url.URL{
		Scheme: "file", OmitHost: true, Path: filepath.Join(dir, "queue.sqlite"),
		RawQuery: "_journal_mode=WAL&_synchronous=FULL&_stmt_cache_size=64",
	}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and more connections would only wait for its lock.
	err = checkDurable(ctx, db)
	if err == nil {
		err = prepare(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// checkDurable is needed because the driver ignores a setting that it does not know.
func checkDurable(ctx context.Context, db *sql.DB) error {
	const full = 2
	var journal string
	var synchronous int
	err := db.QueryRowContext(ctx, "select * from pragma_journal_mode, pragma_synchronous").Scan(&journal, &synchronous)
	if err == nil && (journal != "wal" || synchronous != full) {
		return fmt.Errorf("SQLite runs with journal_mode=%s and synchronous=%d, not WAL and FULL", journal, synchronous)
	}
	return err
}
