package sqlexport_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func needSQLite3(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install the sqlite3 command to run this test")
	}
}

func sqlite3(t *testing.T, path, query string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "sqlite3", "-init", os.DevNull, "-cmd", ".timeout 30000", path, query).CombinedOutput()
	if err != nil {
		t.Fatalf("sqlite3: %v: %s\n%s", err, output, query)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\r' || r == '\n' })
}

// sampleQueue has three emails, of which the second dies and the third needs a
// retry, a report that is due and one that is not.
func sampleQueue(t *testing.T) (_ *queue.Queue, start time.Time) {
	type email struct {
		To string `json:"to"`
	}
	q := queuetest.New(t)
	q.Advance(-time.Hour) // The queries compare with SQLite's own clock.
	start = q.Now()
	send := queue.NewTask[email]("send_email", queue.MaxAttempts(2), queue.Backoff(0, 0))
	expect.Must(send.EnqueueMany(t.Context(), q.Queue, []email{{"a@example.com"}, {"reader@example.com"}, {"c@example.com"}}))
	expect.Must(q.Enqueue(t.Context(), "report", nil, queue.InQueue("reports")))
	expect.Must(q.Enqueue(t.Context(), "report", nil, queue.InQueue("reports"), queue.Delay(24*time.Hour)))
	for _, name := range []string{"east", "west", "west", "west", "east"} {
		w := worker.New(q.Queue, worker.Name(name), worker.Queues(queue.DefaultQueue))
		worker.Handle(w, send, func(_ context.Context, job *worker.Job[email]) error {
			q.Advance(time.Duration(job.ID) * time.Second)
			switch {
			case job.ID == 2:
				return errors.New("mailbox full")
			case name == "west":
				return errors.New("no route")
			}
			return nil
		})
		expect.Must(w.RunOnce(t.Context()))
	}
	return q.Queue, start
}

func TestTheDocumentedQueries(t *testing.T) {
	t.Parallel()
	needSQLite3(t)
	q, start := sampleQueue(t)
	path := testqueue.Path(t)
	export(t, q, path)
	at := func(seconds time.Duration) string { return stamp(start.Add(seconds * time.Second)) }
	answers := [][]string{
		{"report|queued|2", "send_email|dead|1", "send_email|succeeded|2"},
		{"send_email|error|mailbox full|2|" + at(3) + "|2", "send_email|error|no route|1|" + at(6) + "|3"},
		{"2|dead|mailbox full"},
		{
			at(0) + "|enqueued||", at(1) + "|claimed|west|", at(3) + "|failed||mailbox full", at(3) + "|retried||",
			at(6) + "|claimed|west|", at(8) + "|failed||mailbox full", at(8) + "|dead||",
		},
		{"send_email|2|2.0|3.0"},
		{"west|3|3", "east|2|0"},
		{"reports|1|" + at(0)},
	}
	page := string(expect.Must(os.ReadFile("../docs/sqlite.md")))
	queries := regexp.MustCompile("(?s)```sql\\s(.*?)```").FindAllStringSubmatch(page, -1)
	if len(queries) != len(answers) {
		t.Fatalf("the page has %d queries, and this test %d answers", len(queries), len(answers))
	}
	for i, query := range queries {
		wantLines(t, query[1], sqlite3(t, path, query[1]), answers[i])
	}
}
