package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"

	"github.com/rewindq/rewindq/queue"
)

// A row's key is random, because its id can come back after a restore from backup
// and would then pass for a duplicate. AUTOINCREMENT keeps ids rising, so that a
// relay can delete all rows up to one.
const outboxTable = `CREATE TABLE IF NOT EXISTS outbox (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	key     TEXT NOT NULL,
	task    TEXT NOT NULL,
	payload TEXT NOT NULL
);`

const batchSize = 100

// addToOutbox promises a job, if tx commits.
func addToOutbox[T any](ctx context.Context, tx *sql.Tx, task queue.Task[T], payload T) error {
	// A row that the queue refuses would hold up all later ones.
	if err := (queue.Request{Task: task.Name(), Payload: payload}).Check(); err != nil {
		return err
	}
	text, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO outbox (key, task, payload) VALUES (?, ?, ?)`, rand.Text(), task.Name(), string(text))
	return err
}

// An enqueuer is a [queue.Queue].
type enqueuer interface {
	EnqueueMany(context.Context, []queue.Request) ([]queue.Job, error)
}

// relay turns each row of the outbox into one job. It can be killed anywhere, or
// run twice at once: a row goes only after its job is on disk, and a row that is
// sent again is a duplicate.
func relay(ctx context.Context, db *sql.DB, q enqueuer) error {
	for {
		requests, last, err := readOutbox(ctx, db)
		if err != nil || len(requests) == 0 {
			return err
		}
		if _, err := q.EnqueueMany(ctx, requests); err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, `DELETE FROM outbox WHERE id <= ?`, last); err != nil {
			return err
		}
	}
}

// readOutbox returns the oldest rows, and the id of the last of them.
func readOutbox(ctx context.Context, db *sql.DB) (requests []queue.Request, last int64, err error) {
	rows, err := db.QueryContext(ctx, `SELECT id, key, task, payload FROM outbox ORDER BY id LIMIT ?`, batchSize)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var key, task, payload string
		if err := rows.Scan(&last, &key, &task, &payload); err != nil {
			return nil, 0, err
		}
		requests = append(requests, queue.Request{Task: task, Payload: json.RawMessage(payload), Options: []queue.Option{queue.Idempotent(key)}})
	}
	return requests, last, rows.Err()
}
