package main

import (
	"context"
	"database/sql"
	"errors"

	_ "modernc.org/sqlite"

	"github.com/rewindq/rewindq/queue"
)

// A Receipt is the payload of the job that each order causes.
type Receipt struct {
	Order int64  `json:"order"`
	To    string `json:"to"`
}

var sendReceipt = queue.NewTask[Receipt]("send_receipt")

const ordersTable = `CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL);`

func openShop(ctx context.Context, path string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)")
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, ordersTable+outboxTable); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// placeOrder stores an order and the promise of its receipt: both or neither.
func placeOrder(ctx context.Context, db *sql.DB, customer string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	receipt := Receipt{To: customer}
	if err := tx.QueryRowContext(ctx, `INSERT INTO orders (customer) VALUES (?) RETURNING id`, customer).Scan(&receipt.Order); err != nil {
		return err
	}
	if err := addToOutbox(ctx, tx, sendReceipt, receipt); err != nil {
		return err
	}
	return tx.Commit()
}
