package sqlexport_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
	"github.com/rewindq/rewindq/worker"
)

func head(q *queue.Queue) int64 { return expect.Must(q.Stats(context.Background())).Seq }

// A chore succeeds, fails once or dies, by its id.
var chore = queue.NewTask[string]("chore", queue.MaxAttempts(2), queue.Backoff(0, 0))

func addChores(q *queue.Queue, n int) {
	expect.Must(chore.EnqueueMany(context.Background(), q, slices.Repeat([]string{strings.Repeat("x", 98)}, n)))
}

func runChores(q *queue.Queue, n int) {
	addChores(q, n)
	w := worker.New(q, worker.Concurrency(64))
	worker.Handle(w, chore, func(_ context.Context, job *worker.Job[string]) error {
		if job.ID%10 == 0 || job.ID%5 == 0 && job.Attempt == 1 {
			return errors.New("not today")
		}
		return job.SetResult(job.ID)
	})
	check(w.Drain(context.Background()))
}

// repeat calls work over and over, until the function that it returns is called.
func repeat(t *testing.T, work func()) (stop func()) {
	return testqueue.Background(t, func(ctx context.Context) error {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			work()
		}
		return nil
	})
}

func export(t testing.TB, q *queue.Queue, path string, options ...sqlexport.Option) sqlexport.Summary {
	t.Helper()
	summary, err := sqlexport.Export(t.Context(), q, path, options...)
	expect.OK(t, err)
	return summary
}

// follow runs Follow until stop is called, or the test ends.
func follow(t *testing.T, q *queue.Queue, path string, options ...sqlexport.Option) (stop func()) {
	return testqueue.Background(t, func(ctx context.Context) error {
		err := sqlexport.Follow(ctx, q, path, options...)
		if err == nil && ctx.Err() == nil {
			return errors.New("following has ended by itself")
		}
		return err
	})
}

// refusal is the error of a Follow that should end by itself.
func refusal(t *testing.T, q *queue.Queue, path string) error {
	ctx, cancel := context.WithTimeout(t.Context(), expect.HangAfter)
	defer cancel()
	return sqlexport.Follow(ctx, q, path)
}

func connect(path string) *sql.DB {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=busy_timeout(30000)"}
	return expect.Must(sql.Open("sqlite", uri.String()))
}

// snapshot begins a read that sees one state of the file until it is ended.
func snapshot(path string) (tx *sql.Tx, end func()) {
	db := connect(path)
	tx = expect.Must(db.Begin())
	position(tx)
	return tx, func() { check(errors.Join(tx.Rollback(), db.Close())) }
}

func position(tx *sql.Tx) (seq int64) {
	check(tx.QueryRow(`SELECT seq FROM rewindq_export`).Scan(&seq))
	return seq
}

func awaitCurrent(t *testing.T, q *queue.Queue, path string) {
	t.Helper()
	expect.Eventually(t, "the mirror is current", func() bool {
		if _, err := os.Stat(path); err != nil {
			return false
		}
		tx, end := snapshot(path)
		defer end()
		return position(tx) == head(q)
	})
}

// selectRows returns each value as database/sql does: an int64, a string or nil.
func selectRows(tx *sql.Tx, query string) (all [][]any) {
	rows := expect.Must(tx.Query(query))
	defer rows.Close()
	for width := len(expect.Must(rows.Columns())); rows.Next(); {
		values, targets := make([]any, width), make([]any, width)
		for i := range values {
			targets[i] = &values[i]
		}
		check(rows.Scan(targets...))
		all = append(all, values)
	}
	check(rows.Err())
	return all
}

func lines(tx *sql.Tx, query string) (all []string) {
	for _, values := range selectRows(tx, query) {
		all = append(all, line(values...))
	}
	return all
}

func line(values ...any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.ReplaceAll(strings.Join(texts, "|"), "<nil>", "")
}

func wantLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, row %d:\n got %.500s\nwant %.500s", what, i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
}

func wantAnswer(t *testing.T, path, query string, want ...string) {
	t.Helper()
	tx, end := snapshot(path)
	defer end()
	wantLines(t, query, lines(tx, query), want)
}

func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format("2006-01-02 15:04:05.000000")
}

// wantFaithful compares every row with the queue as it was at the file's position.
func wantFaithful(t *testing.T, q *queue.Queue, path string) {
	t.Helper()
	tx, end := snapshot(path)
	defer end()
	seq := position(tx)
	var jobs, events []string
	for j, err := range q.At(queue.AtSeq(seq)).List(t.Context(), queue.Filter{}) {
		expect.OK(t, err)
		jobs = append(jobs, line(j.ID, j.Task, j.Queue, j.Key, string(j.Payload), j.State, j.Attempts, j.MaxAttempts, j.Priority,
			stamp(j.RunAt), stamp(j.CreatedAt), stamp(j.StartedAt), stamp(j.FinishedAt), j.LastError, string(j.Result), j.UID))
	}
	for e, err := range q.Events(t.Context(), 0, queue.Kept()) {
		expect.OK(t, err)
		if e.Seq > seq {
			break
		}
		if e.Seq == seq && e.Continued {
			t.Fatalf("the file ends inside a command, at event %d", seq)
		}
		events = append(events, line(e.Seq, stamp(e.Time), e.Kind, e.Job, otherKeys(e)))
	}
	wantLines(t, "jobs", lines(tx, `SELECT * FROM jobs`), jobs)
	wantLines(t, "events", lines(tx, `SELECT seq, time, kind, coalesce(job_id, 0), data_json FROM events`), events)
	wantCoherent(t, tx)
}

// otherKeys cuts the first four keys off an event's JSON.
func otherKeys(e queue.Event) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(e))
	_, rest, _ := strings.Cut(text.String(), fmt.Sprintf(`"job":%d`, e.Job))
	return "{" + strings.Trim(rest, ",\n")
}

// wantCoherent checks the tables against each other.
func wantCoherent(t *testing.T, tx *sql.Tx) {
	t.Helper()
	wantLines(t, "attempts", lines(tx, `SELECT * FROM attempts ORDER BY job_id, rowid`), lines(tx, `
		SELECT c.job_id, c.data_json ->> 'attempt', c.data_json ->> 'worker', c.time,
			e.time, coalesce(e.kind, 'running'), e.data_json ->> 'cause', e.data_json ->> 'error'
		FROM events c LEFT JOIN events e
			ON e.seq = (SELECT min(seq) FROM events WHERE job_id = c.job_id AND seq > c.seq AND kind != 'noted')
		WHERE c.kind = 'claimed' ORDER BY c.job_id, c.seq`))
	wantLines(t, "states", lines(tx, `SELECT id, state FROM jobs ORDER BY id`), lines(tx, `
		SELECT job_id, CASE kind WHEN 'enqueued' THEN 'queued' WHEN 'released' THEN 'queued' WHEN 'claimed' THEN 'running'
			WHEN 'noted' THEN 'running' WHEN 'retried' THEN 'retrying' ELSE kind END
		FROM (SELECT job_id, kind, max(seq) FROM events WHERE job_id IS NOT NULL GROUP BY job_id) ORDER BY job_id`))
	wantLines(t, "integrity", lines(tx, `PRAGMA integrity_check`), []string{"ok"})
}

// A folder is the content of each file in one, by name.
type folder map[string]string

func readFolder(dir string) folder {
	content := folder{}
	for _, entry := range expect.Must(os.ReadDir(dir)) {
		content[entry.Name()] = entry.Type().String()
		if entry.Type().IsRegular() {
			content[entry.Name()] = string(expect.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
		}
	}
	return content
}

// untouched returns a check that the folder of path is as it is now.
func untouched(t *testing.T, path string) func() {
	before := readFolder(filepath.Dir(path))
	return func() {
		t.Helper()
		if after := readFolder(filepath.Dir(path)); !maps.Equal(before, after) {
			t.Errorf("the folder changed: it held %v, and holds %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
		}
	}
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	wantLines(t, "files", slices.Sorted(maps.Keys(readFolder(filepath.Dir(path)))), []string{filepath.Base(path)})
}

func copyFile(from, to string) { check(os.WriteFile(to, expect.Must(os.ReadFile(from)), 0o600)) }
