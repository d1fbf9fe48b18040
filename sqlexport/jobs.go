package sqlexport

import (
	"context"
	"fmt"
	"strings"

	"github.com/rewindq/rewindq/queue"
)

// A column is one column of the jobs table.
type column struct {
	name, sqlType string
	value         func(*queue.Job) any // a string, an int64 or nil
}

// A new column goes at the end and allows NULL, so that it can be added to an older mirror.
var jobColumns = []column{
	{"id", "INTEGER PRIMARY KEY", func(j *queue.Job) any { return j.ID }},
	{"task_name", "TEXT NOT NULL", func(j *queue.Job) any { return j.Task }},
	{"queue", "TEXT NOT NULL", func(j *queue.Job) any { return j.Queue }},
	{"key", "TEXT", func(j *queue.Job) any { return orNull(j.Key) }},
	{"payload_json", "TEXT NOT NULL", func(j *queue.Job) any { return string(j.Payload) }},
	{"state", "TEXT NOT NULL", func(j *queue.Job) any { return string(j.State) }},
	{"attempts", "INTEGER NOT NULL", func(j *queue.Job) any { return int64(j.Attempts) }},
	{"max_attempts", "INTEGER NOT NULL", func(j *queue.Job) any { return int64(j.MaxAttempts) }},
	{"priority", "INTEGER NOT NULL", func(j *queue.Job) any { return int64(j.Priority) }},
	{"run_at", "TEXT", func(j *queue.Job) any { return timeOrNull(j.RunAt) }},
	{"created_at", "TEXT NOT NULL", func(j *queue.Job) any { return timeText(j.CreatedAt) }},
	{"started_at", "TEXT", func(j *queue.Job) any { return timeOrNull(j.StartedAt) }},
	{"finished_at", "TEXT", func(j *queue.Job) any { return timeOrNull(j.FinishedAt) }},
	{"last_error", "TEXT", func(j *queue.Job) any { return orNull(j.LastError) }},
	{"result_json", "TEXT", func(j *queue.Job) any { return orNull(string(j.Result)) }},
	{"uid", "TEXT", func(j *queue.Job) any { return j.UID }},
}

// The tables' version rises with each column that is added to those of version 1.
const version1Columns = 15

var schemaVersion = 1 + len(jobColumns) - version1Columns

func createJobsSQL() string {
	lines := make([]string, len(jobColumns))
	for i, c := range jobColumns {
		lines[i] = fmt.Sprintf("\n  %-12s %s", c.name, c.sqlType)
	}
	return "CREATE TABLE jobs (" + strings.Join(lines, ",") + "\n);"
}

func jobRow(j *queue.Job, columns []column) row {
	values := make(row, len(columns))
	for i, c := range columns {
		values[i] = c.value(j)
	}
	return values
}

// addColumns gives the mirror of an earlier release the columns that it lacks, in one
// transaction. They are filled from the queue's present jobs: the row of a job that
// has changed or been pruned meanwhile is replaced or deleted as the mirror catches up.
func (m *mirror) addColumns(ctx context.Context) error {
	var version int
	if err := m.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil || version == schemaVersion {
		return err
	}
	missing := jobColumns[version1Columns+version-1:]
	changes := []string{fmt.Sprintf("PRAGMA user_version = %d", schemaVersion)}
	var assignments []string
	for _, c := range missing {
		changes = append(changes, "ALTER TABLE jobs ADD COLUMN "+c.name+" "+c.sqlType)
		assignments = append(assignments, c.name+" = ?")
	}
	tx, err := m.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if _, err := tx.ExecContext(ctx, strings.Join(changes, ";")); err != nil {
		return err
	}
	update, err := tx.PrepareContext(ctx, "UPDATE jobs SET "+strings.Join(assignments, ", ")+" WHERE id = ?") //nolint:sqlclosecheck // The end of the transaction closes it.
	if err != nil {
		return err
	}
	for job, err := range m.queue.List(ctx, queue.Filter{}) {
		if err == nil {
			_, err = update.ExecContext(ctx, append(jobRow(&job, missing), job.ID)...)
		}
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}
