package props_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

// A row is the text of each column. NULL is the empty text, which no column may hold.
type row []string

// export compares the SQLite file with the queue's answers, which equal the model's.
// Each export replaces the one before.
func (m *machine) export() {
	path := filepath.Join(m.dir, "export.sqlite")
	summary, err := sqlexport.Export(m.ctx, m.q, path)
	m.must("Export", err)
	db, err := sql.Open("sqlite", path)
	m.must("open the export", err)
	defer db.Close()

	jobs, err := collect(m.q.List(m.ctx, queue.Filter{}))
	m.must("List", err)
	events := m.logged(func(e queue.Event) bool { return !m.isPruned(e) })
	expect(m, "Export: summary", summary, sqlexport.Summary{Jobs: int64(len(jobs)), Events: int64(len(events)), Seq: m.seq()})
	m.expectTable(db, "jobs", "id", jobRows(jobs), "id", "task_name", "queue", "key", "payload_json", "state", "attempts",
		"max_attempts", "priority", "run_at", "created_at", "started_at", "finished_at", "last_error", "result_json")
	m.expectTable(db, "attempts", "job_id, rowid", attemptRows(jobs, events),
		"job_id", "attempt", "worker", "started_at", "finished_at", "outcome", "cause", "error")
	m.expectTable(db, "events", "seq", eventRows(events), "seq", "time", "kind", "job_id")
	for i, data := range m.query(db, "events", "seq", "data_json") {
		got := queue.Event{Seq: events[i].Seq, Time: events[i].Time, Kind: events[i].Kind, Job: events[i].Job}
		m.must("export: events.data_json", json.Unmarshal([]byte(data[0]), &got))
		expect(m, fmt.Sprintf("export: events[%d].data_json", i), got, events[i])
	}
}

func jobRows(jobs []queue.Job) (rows []row) {
	for _, j := range jobs {
		rows = append(rows, rowOf(j.ID, j.Task, j.Queue, j.Key, string(j.Payload), j.State, j.Attempts,
			j.MaxAttempts, j.Priority, j.RunAt, j.CreatedAt, j.StartedAt, j.FinishedAt, j.LastError, string(j.Result)))
	}
	return rows
}

func attemptRows(jobs []queue.Job, events []queue.Event) (rows []row) {
	for _, j := range jobs {
		own := slices.DeleteFunc(slices.Clone(events), func(e queue.Event) bool { return e.Job != j.ID || e.Kind == queue.EventNoted })
		own = append(own, queue.Event{Kind: "running"}) // the outcome of a claim that nothing follows
		for i, claim := range own {
			if claim.Kind == queue.EventClaimed {
				end := own[i+1]
				rows = append(rows, rowOf(j.ID, claim.Attempt, claim.Worker, claim.Time, end.Time, end.Kind, end.Cause, end.Error))
			}
		}
	}
	return rows
}

func eventRows(events []queue.Event) (rows []row) {
	for _, e := range events {
		var job any = e.Job
		if e.Job == 0 {
			job = ""
		}
		rows = append(rows, rowOf(e.Seq, e.Time, e.Kind, job))
	}
	return rows
}

func rowOf(values ...any) row {
	r := make(row, len(values))
	for i, value := range values {
		if t, isTime := value.(time.Time); !isTime {
			r[i] = fmt.Sprint(value)
		} else if !t.IsZero() {
			r[i] = t.Format("2006-01-02 15:04:05.000000")
		}
	}
	return r
}

func (m *machine) expectTable(db *sql.DB, table, order string, want []row, columns ...string) {
	got := m.query(db, table, order, columns...)
	expect(m, "export: the number of rows in "+table, len(got), len(want))
	for i := range got {
		for c, column := range columns {
			expect(m, fmt.Sprintf("export: %s[%d].%s", table, i, column), got[i][c], want[i][c])
		}
	}
}

func (m *machine) query(db *sql.DB, table, order string, columns ...string) (all []row) {
	var texts []string
	for _, column := range columns {
		texts = append(texts, fmt.Sprintf("iif(%[1]s = '', 'empty but not NULL', coalesce(%[1]s, ''))", column))
	}
	rows, err := db.QueryContext(m.ctx, fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", strings.Join(texts, ", "), table, order))
	m.must("query the export", err)
	defer rows.Close()
	for rows.Next() {
		r, cells := make(row, len(columns)), make([]any, len(columns))
		for i := range r {
			cells[i] = &r[i]
		}
		m.must("read the export", rows.Scan(cells...))
		all = append(all, r)
	}
	m.must("read the export", rows.Err())
	return all
}
