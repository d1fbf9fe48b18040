package sqlexport

import (
	"context"
	"database/sql"
	"fmt"
)

const applicationID = 0x52574e51 // "RWNQ", in the file's header: the mark of an export

const otherTablesSQL = `
CREATE TABLE events (
  seq       INTEGER PRIMARY KEY,
  time      TEXT NOT NULL,
  kind      TEXT NOT NULL,
  job_id    INTEGER REFERENCES jobs (id),
  data_json TEXT NOT NULL
);
CREATE TABLE attempts (
  job_id      INTEGER NOT NULL REFERENCES jobs (id),
  attempt     INTEGER NOT NULL,
  worker      TEXT,
  started_at  TEXT NOT NULL,
  finished_at TEXT,
  outcome     TEXT NOT NULL,
  cause       TEXT,
  error       TEXT
);
CREATE TABLE rewindq_export (
  queue_id TEXT NOT NULL,
  seq      INTEGER NOT NULL
);`

const indexesSQL = `
CREATE INDEX IF NOT EXISTS jobs_by_state ON jobs (state, task_name);
CREATE INDEX IF NOT EXISTS jobs_by_finish ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS events_by_job ON events (job_id);
CREATE INDEX IF NOT EXISTS attempts_by_job ON attempts (job_id);
CREATE INDEX IF NOT EXISTS failures_by_time ON attempts (finished_at) WHERE outcome = 'failed';`

// createTables makes db the export of a queue before its first event.
func createTables(ctx context.Context, db *sql.DB, queueID string) error {
	marks := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, schemaVersion)
	_, err := db.ExecContext(ctx, marks+createJobsSQL()+otherTablesSQL+`INSERT INTO rewindq_export VALUES (?, 0)`, queueID)
	return err
}
