package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnEmptyQueueSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	r.get("").says("No jobs yet", "rewindq enqueue", "No worker is connected", "No schedules")
	r.get("jobs").says("No jobs yet")
	r.get("jobs?state=dead").says("No dead jobs")
	r.get("jobs?task=absent").says("No jobs match")
	r.get("errors").says("No attempt has failed in the last 24h")
	r.get("queues").says("No queues")
	r.get("confirm?action=cancel").says("No jobs match").omits(`id="confirm"`)
}

func TestOverview(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	r.MustEnqueue("mail", "b")
	r.work("mail", succeed)
	r.MustEnqueue("mail", "c")
	r.work("mail", die("refused"))
	r.MustEnqueue("mail", "d", queue.InQueue("bulk"))
	expect.OK(t, r.SetLimit(t.Context(), "bulk", queue.Limit{Concurrency: 2, Rate: 10}))
	expect.OK(t, r.SetSchedule(t.Context(), queue.Schedule{Name: "annual", Cron: "0 3 29 2 *", Job: queue.Request{Task: "report"}}))
	r.get("").says("queued 1", "succeeded 2", "dead 1", "1 due", "2 succeeded 4 enqueued", "1 failed 1 dead",
		"bulk rate 10/s, concurrency 2", "annual 0 3 29 2 * report")
	r.get("?window=7d").says("per 2h", "2 succeeded 4 enqueued")
}

func TestJobsAreFiltered(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "apples")
	r.work("mail", die("mailbox full"))
	r.MustEnqueue("mail", "pears", queue.InQueue("a&b"), queue.Key("fruit"))
	r.MustEnqueue("resize", "Apples", queue.After(2))
	for query, ids := range map[string]string{
		"": "3 2 1", "order=oldest": "1 2 3", "state=dead": "1", "state=failed": "1", "task=mail": "2 1", "queue=a%26b": "2",
		"search=apples": "3 1", "search=mailbox": "1", "key=fruit": "2", "parent=2": "3", "task=mail&state=queued": "2",
	} {
		r.get("jobs?" + query).lists(ids)
	}
	r.get("jobs?queue=default").says("All 2 queued 0 waiting 1")
}

func TestPagesHoldEachJobOnce(t *testing.T) {
	r := newRig(t)
	r.enqueueMany(101, func(int) queue.Request { return queue.Request{Task: "mail"} })
	first := r.get("jobs?task=mail")
	r.MustEnqueue("mail", "must not shift the pages")
	second := r.get(first.first(nextPage))
	if a, b := first.all(jobRow), second.all(jobRow); len(a) != 50 || len(b) != 50 || a[49] != "52" || b[0] != "51" {
		t.Errorf("the pages hold %v and %v", a, b)
	}
	r.get(second.first(nextPage)).lists("1").omits(`rel="next"`)
}

func TestErrorGroupsLeadToTheirJobs(t *testing.T) {
	r := newRig(t)
	r.enqueueMany(3, func(int) queue.Request { return queue.Request{Task: "mail"} })
	r.work("mail", func(_ context.Context, job *testqueue.Job) error {
		if job.ID == 2 {
			return worker.Permanent(errors.New("no such domain"))
		}
		return worker.Permanent(fmt.Errorf("mailbox %d is over its quota", job.ID))
	})
	p := r.get("errors").says("mailbox <n> is over its quota mail error 2 2", "no such domain mail error 1 1")
	r.get(p.first(`class="message"><a href="([^"]*)"`)).lists("3 1")
	r.get("errors?task=other&window=all").says("No attempt that matches has failed.")
}

func TestAJobTellsItsStory(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("import", "first", queue.Backoff(0, 0), queue.Header("trace", "abc"))
	r.MustEnqueue("import", "second", queue.After(1), queue.InQueue("later"))
	expect.OK(t, r.Pause(t.Context(), "later"))
	r.work("import", func(ctx context.Context, job *testqueue.Job) error {
		if _, err := worker.Step(ctx, job, "download", func() (int, error) { return 42, nil }); err != nil || job.Attempt > 1 {
			return errors.Join(err, job.SetResult("all done"))
		}
		job.Logger().Info("reading rows")
		job.Progress(3, 10)
		return errors.New("disk full")
	})
	r.get("job?id=1").says("It succeeded on attempt 2", "Enqueued in default", "Attempt 1 failed error on worker-1", "3 of 10",
		"step download 42", "reading rows", "disk full", "Retry scheduled", "Attempt 2 succeeded",
		`"first"`, `"all done"`, "trace=abc", "they wait for this job 2 import queued")
	r.get("job?id=2").says("once they have succeeded 1 import succeeded", "Unblocked", "paused")
	expect.Equal(t, "the result", r.get("result?id=1").html, `"all done"`)
}

func TestBadAddressesAreExplained(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	for view, phrase := range map[string]string{
		"jobs?state=asleep": "unknown state", "jobs?from=x": "whole number", "job?id=-1": "whole number", "?at=noon": "give a time",
		"?at=99": "give a time", "?window=2y": "no window", "confirm?action=drop": "retry or cancel",
	} {
		r.send(http.MethodGet, view, nil, http.StatusBadRequest).says(phrase)
	}
	r.send(http.MethodGet, "job?id=7", nil, http.StatusNotFound).says("No such job")
	r.send(http.MethodGet, "elsewhere", nil, http.StatusNotFound).says("No such page")
	expect.OK(t, r.Close())
	defer r.Connect()
	r.send(http.MethodGet, "", nil, http.StatusServiceUnavailable).says("The queue is closed")
}

func TestAnyPrefixWorks(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	for _, view := range []string{"", "jobs", "job?id=1", "errors", "queues"} {
		for _, address := range r.get(view).all(`(?:href|src|action)="([^"]*)"`) {
			if strings.HasPrefix(address, "/") || strings.Contains(address, "//") || strings.Contains(address, "ZgotmplZ") {
				t.Errorf("%q links to %q, which is not relative", view, address)
			}
		}
	}
	for _, c := range []struct{ strip, path, location string }{
		{"/q", "/q/", ""}, {"/q/", "/q/", ""}, {"/q/", "/q/jobs", ""}, {"", "/", ""}, {"/q", "/q?window=1h", "./q/?window=1h"},
	} {
		w := httptest.NewRecorder()
		http.StripPrefix(c.strip, dashboard.New(r.Queue)).ServeHTTP(w, httptest.NewRequest(http.MethodGet, c.path, nil))
		if got := w.Header().Get("Location"); got != c.location || got == "" && w.Code != http.StatusOK {
			t.Errorf("%s without %q: status %d, location %q", c.path, c.strip, w.Code, got)
		}
	}
}
