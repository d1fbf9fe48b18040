package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func (r *rig) scrape() *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	dashboard.Metrics(r.Queue).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w
}

func (r *rig) wantSeries(lines ...string) {
	r.T.Helper()
	scraped := r.scrape().Body.String()
	for _, line := range lines {
		expect.Contains(r.T, scraped, "\n"+line+"\n")
	}
}

func TestMetrics(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	r.work("mail", succeed)
	r.MustEnqueue("mail", "b")
	r.work("mail", die("refused"))
	r.MustEnqueue("mail", "c", queue.InQueue(`say "hi"`))
	expect.OK(t, r.Pause(t.Context(), "default"))
	r.wantSeries(
		`rewindq_jobs{queue="default",state="succeeded"} 1`, `rewindq_jobs{queue="default",state="dead"} 1`,
		`rewindq_due_jobs{queue="say \"hi\""} 1`, `rewindq_oldest_due_age_seconds{queue="default"} 0`,
		`rewindq_paused_queues{queue="default"} 1`,
		`rewindq_failures_total{cause="error"} 1`, `rewindq_failures_total{cause="panic"} 0`,
		`rewindq_finished_total{queue="default",state="dead",task="mail"} 1`, `rewindq_held_schedules 0`,
		`rewindq_wait_duration_seconds_count 2`, `rewindq_run_duration_seconds_bucket{le="+Inf"} 2`,
		`# TYPE rewindq_commit_duration_seconds histogram`, `# TYPE rewindq_file_size_bytes gauge`,
	)
	problems, err := testutil.CollectAndLint(dashboard.NewCollector(r.Queue))
	if err != nil || len(problems) > 0 {
		t.Errorf("lint: %v, %v", problems, err)
	}
}

func TestQueueLabelsAreBounded(t *testing.T) {
	r := newRig(t)
	r.enqueueInQueues(1000)
	r.MustEnqueue("mail", "a", queue.InQueue("tenant-0777"))
	r.MustEnqueue("mail", "a queue with the label's own name joins it", queue.InQueue("(other)"))
	r.wantSeries(`rewindq_jobs{queue="tenant-0777",state="queued"} 2`, `rewindq_jobs{queue="(other)",state="queued"} 902`)
	if n := testutil.CollectAndCount(dashboard.NewCollector(r.Queue), "rewindq_due_jobs"); n > 101 {
		t.Errorf("%d queues are labelled", n)
	}
}

func TestAScrapeOfAClosedQueueFails(t *testing.T) {
	r := newRig(t)
	expect.OK(t, r.Close())
	defer r.Connect()
	if w := r.scrape(); w.Code != http.StatusInternalServerError {
		t.Errorf("status %d: %s", w.Code, w.Body)
	}
}
