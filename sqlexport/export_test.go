package sqlexport_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/sqlexport"
	"github.com/rewindq/rewindq/worker"
)

func TestExportOfAnEmptyQueue(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	expect.Equal(t, "the summary", export(t, q, path), sqlexport.Summary{})
	columns := func(table string) string {
		return `SELECT group_concat(name, ', ') FROM pragma_table_info('` + table + `')`
	}
	wantAnswer(t, path, columns("jobs"), "id, task_name, queue, key, payload_json, state, attempts, max_attempts, "+
		"priority, run_at, created_at, started_at, finished_at, last_error, result_json, uid")
	wantAnswer(t, path, columns("events"), "seq, time, kind, job_id, data_json")
	wantAnswer(t, path, columns("attempts"), "job_id, attempt, worker, started_at, finished_at, outcome, cause, error")
	wantAnswer(t, path, `SELECT * FROM rewindq_export`, expect.Must(q.Info(t.Context())).ID+"|0")
	wantAnswer(t, path, `PRAGMA journal_mode`, "delete")
	wantAlone(t, path)
}

func TestExportHoldsEveryRow(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 2100)
	var done []int64
	summary := export(t, q, path, sqlexport.WithProgress(func(n, total int64) {
		done = append(done, n)
		expect.Equal(t, "the total", total, head(q))
	}))
	expect.Equal(t, "the summary", summary, sqlexport.Summary{Jobs: 2100, Events: head(q), Seq: head(q)})
	if len(done) < 2 || !slices.IsSorted(done) || done[len(done)-1] != head(q) {
		t.Errorf("progress went %v, want it to rise to %d", done, head(q))
	}
	wantFaithful(t, q, path)
}

func TestExportIsOneMomentOfARunningQueue(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 200)
	repeat(t, func() { runChores(q, 10) })
	for range 3 {
		before := head(q)
		if summary := export(t, q, path); summary.Seq < before {
			t.Errorf("the export ends at event %d, before %d", summary.Seq, before)
		}
		wantFaithful(t, q, path)
	}
}

func TestJSONIsTextByteForByte(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	values := []string{
		`{"z":"<a&b>","a":12345678901234567890.10,"a":"\u00e9é\u0000` + "\u2028" + `"}`, `1.0`, `7`, `""`,
		`"` + strings.Repeat("x", queue.MaxValueBytes-2) + `"`,
	}
	echo, w := queue.NewTask[json.RawMessage]("echo"), worker.New(q)
	worker.Handle(w, echo, func(_ context.Context, job *worker.Job[json.RawMessage]) error { return job.SetResult(job.Payload) })
	for _, value := range values {
		expect.Must(echo.Enqueue(t.Context(), q, json.RawMessage(value)))
	}
	expect.OK(t, w.Drain(t.Context()))
	export(t, q, path)
	wantAnswer(t, path, `SELECT payload_json FROM jobs WHERE typeof(payload_json) = 'text'`, values...)
	wantAnswer(t, path, `SELECT result_json FROM jobs WHERE typeof(result_json) = 'text'`, values...)
	wantFaithful(t, q, path)
}

// SQLite's functions end a text at a NUL, and other programs refuse one that is not UTF-8.
func TestAnErrorOfAnyBytesIsSoundText(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	task, w := queue.NewTask[int]("task", queue.MaxAttempts(1)), worker.New(q)
	worker.Handle(w, task, func(context.Context, *worker.Job[int]) error { return errors.New("a\x00b\xff'); --") })
	expect.Must(task.Enqueue(t.Context(), q, 1))
	expect.OK(t, w.Drain(t.Context()))
	export(t, q, path)
	wantAnswer(t, path, `SELECT last_error, length(last_error), error = last_error FROM jobs JOIN attempts ON job_id = id`, `a\x00b\xff'); --|16|1`)
}

func TestUnsetValuesAreNull(t *testing.T) {
	t.Parallel()
	q, path := queuetest.New(t), testqueue.Path(t)
	runChores(q.Queue, 1)
	expect.Must(q.Enqueue(t.Context(), "later", nil, queue.RunAt(time.Date(2100, 1, 2, 15, 4, 5, 0, time.FixedZone("", 3600)))))
	export(t, q.Queue, path)
	wantAnswer(t, path, `SELECT payload_json, run_at, quote(coalesce(key, started_at, finished_at, last_error, result_json))
		FROM jobs WHERE id = 2`, "null|2100-01-02 14:04:05.000000|NULL")
	wantAnswer(t, path, `SELECT kind FROM events WHERE job_id IS NULL`, "announced")
	wantAnswer(t, path, `SELECT outcome, quote(cause), quote(error) FROM attempts`, "succeeded|NULL|NULL")
}

// The mirror sees each attempt start in one transaction and end in another; the export sees both at once.
func TestAttemptsOfEveryOutcome(t *testing.T) {
	t.Parallel()
	q, mirror, exported := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t), testqueue.Path(t)
	follow(t, q, mirror)
	job := expect.Must(chore.Enqueue(t.Context(), q, ""))
	const query = `SELECT attempt, worker, finished_at IS NULL, outcome, cause, error FROM attempts ORDER BY rowid`
	var want []string
	wantInBoth := func(want ...string) {
		t.Helper()
		awaitCurrent(t, q, mirror)
		export(t, q, exported)
		for _, path := range []string{mirror, exported} {
			wantAnswer(t, path, query, want...)
			wantFaithful(t, q, path)
		}
	}
	started, verdicts, ended := make(chan int), make(chan error), make(chan error, 1)
	w := worker.New(q, worker.Name("w"))
	worker.Handle(w, chore, func(_ context.Context, job *worker.Job[string]) error {
		job.Logger().Info("working")
		started <- job.Attempt
		return <-verdicts
	})
	attempt := func(meanwhile func(), verdict error, row string) {
		t.Helper()
		go func() { _, err := w.RunOnce(t.Context()); ended <- err }()
		wantInBoth(append(want, line(<-started, "w|1|running||"))...)
		meanwhile()
		verdicts <- verdict
		expect.OK(t, <-ended)
		want = append(want, row)
	}
	cancel := func() { expect.OK(t, q.Cancel(t.Context(), job.ID)) }
	attempt(func() {}, worker.Snooze(0), "1|w|0|released||")
	attempt(func() {}, errors.New("no luck"), "1|w|0|failed|error|no luck")
	cancel() // It is not running, so this ends no attempt.
	expect.OK(t, q.Retry(t.Context(), job.ID))
	attempt(cancel, nil, "2|w|0|cancelled||")
	expect.OK(t, q.Retry(t.Context(), job.ID))
	attempt(func() {}, nil, "3|w|0|succeeded||")
	wantInBoth(want...)
}

func TestInterruptedExportLeavesTheOldOne(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	export(t, q, path)
	addChores(q, 5000)
	defer untouched(t, path)()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := sqlexport.Export(ctx, q, path, sqlexport.WithProgress(func(_, _ int64) { cancel() }))
	expect.Fails(t, err, context.Canceled)

	expect.OK(t, q.Close())
	_, err = sqlexport.Export(t.Context(), q, path)
	expect.Fails(t, err, queue.ErrClosed)
}
