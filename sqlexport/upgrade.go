package sqlexport

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// upgradeTables brings the tables of an earlier release up to date, in one transaction.
func upgradeTables(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil || version == schemaVersion {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(`ALTER TABLE jobs ADD COLUMN uid TEXT; PRAGMA user_version = %d`, schemaVersion)); err != nil {
		return err
	}
	if err := fillUIDs(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

// fillUIDs gives each job the UID that follows from its enqueued event.
func fillUIDs(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `SELECT job_id, time, coalesce(data_json ->> 'seed', 0) FROM events WHERE kind = 'enqueued'`)
	if err != nil {
		return err
	}
	defer rows.Close()
	update, err := tx.PrepareContext(ctx, `UPDATE jobs SET uid = ? WHERE id = ?`)
	if err != nil {
		return err
	}
	defer update.Close()
	for rows.Next() {
		var enqueued queue.Event
		var created string
		if err := rows.Scan(&enqueued.Job, &created, &enqueued.Seed); err != nil {
			return err
		}
		enqueued.Time, err = time.Parse(time.DateTime, created)
		if err != nil {
			return err
		}
		if _, err := update.ExecContext(ctx, enqueued.UID(), enqueued.Job); err != nil {
			return err
		}
	}
	return rows.Err()
}
