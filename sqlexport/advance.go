package sqlexport

import (
	"context"
	"database/sql"
)

// statementsAhead is how far reading the queue may run ahead of writing the file.
const statementsAhead = 128

// A statement is SQL to run or, without any, a mark of progress.
type statement struct {
	sql     string
	args    row
	reached int64
}

// advance moves a file that ends at the start of part on to its end, or further if
// a prune requires it, in one transaction. It returns where the file then ends.
func (s source) advance(ctx context.Context, db *sql.DB, part span) (int64, error) {
	// A rollback by the context would go on behind our back, while the file is being closed.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	s.shown = part.after
	for more := true; more; more = !part.empty() {
		part, err = s.write(ctx, tx, part)
		if err != nil {
			return 0, err
		}
	}
	if err := tx.Commit(); err != nil {
		return 0, err
	}
	s.report(part.last, part.last)
	return part.last, nil
}

// write reads the queue on one goroutine while SQLite works on this one.
// It returns the span's sequel.
func (s source) write(ctx context.Context, tx *sql.Tx, part span) (span, error) {
	ctx, stop := context.WithCancel(ctx)
	statements := make(chan statement, statementsAhead)
	defer func() {
		stop()
		for range statements { // Until the reader has noticed.
		}
	}()
	t := s.translation(part, func(next statement) { statements <- next })
	var readErr error
	go func() {
		defer close(statements)
		readErr = t.run(ctx)
	}()

	prepared := preparedStatements{}
	for next := range statements {
		if err := ctx.Err(); err != nil {
			return span{}, err
		}
		if next.sql == "" {
			s.report(next.reached, part.last)
		} else if err := prepared.exec(ctx, tx, next); err != nil {
			return span{}, err
		}
	}
	if readErr != nil {
		return span{}, readErr
	}
	return t.sequel(ctx)
}

// preparedStatements holds each statement that has been run, by its SQL.
type preparedStatements map[string]*sql.Stmt

func (p preparedStatements) exec(ctx context.Context, tx *sql.Tx, s statement) error {
	if p[s.sql] == nil {
		prepared, err := tx.PrepareContext(ctx, s.sql) //nolint:sqlclosecheck // The end of the transaction closes it.
		if err != nil {
			return err
		}
		p[s.sql] = prepared
	}
	if len(s.args) > 0 {
		// The driver starts a goroutine to watch each statement's context. Only
		// indexing, which has no arguments, takes long enough to need that.
		ctx = context.WithoutCancel(ctx)
	}
	_, err := p[s.sql].ExecContext(ctx, s.args...)
	return err
}
