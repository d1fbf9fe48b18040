package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestRetryAndCancelOne(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	cancelled := r.post(r.get("job?id=1").first(postForm)).says("Cancelled 1 job.", "It was cancelled")
	r.ExpectState(1, queue.Cancelled)
	r.send(http.MethodPost, "cancel?id=1", nil, http.StatusConflict).says("already finished")
	r.post(cancelled.first(postForm)).says("Retried 1 job.", "Retried on request").omits("Cancelled 1 job")
	r.ExpectState(1, queue.Retrying)
}

func TestRetryAllChangesWhatItCounted(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a", queue.Unique("taken"))
	r.MustEnqueue("mail", "b")
	r.MustEnqueue("mail", "c", queue.InQueue("other"))
	r.work("mail", die("refused"))
	r.MustEnqueue("mail", "d", queue.Unique("taken"))
	r.get("confirm?action=retry&task=mail").says("Retry 3 jobs?")
	question := r.get(r.get("jobs?queue=default").first(`id="retry-all"[^>]* href="([^"]*)"`)).says("Retry 2 jobs?")
	r.ExpectState(2, queue.Dead)
	r.post(question.first(postForm)).says("Retried 1 job. Left 1 job alone")
	r.ExpectState(2, queue.Retrying)
	r.ExpectState(3, queue.Dead)
}

func TestCancelAllSparesLaterJobs(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	r.work("mail", succeed)
	r.MustEnqueue("mail", "b")
	r.MustEnqueue("mail", "c")
	question := r.get("confirm?action=cancel").says("Cancel 2 jobs?")
	r.MustEnqueue("mail", "enqueued while the question was on screen")
	r.post(question.first(postForm)).says("Cancelled 2 jobs.")
	r.ExpectState(4, queue.Queued)
	r.get("jobs?state=succeeded").omits("retry-all", "cancel-all")
}

func TestPauseAndResume(t *testing.T) {
	r := newRig(t)
	const name = "a/b?c=d&e #f"
	r.MustEnqueue("mail", "a", queue.InQueue(name))
	paused := r.post(r.get("queues").first(postForm)).says("paused")
	if !r.MustStats().Queues[name].Paused || paused.url != r.url("queues") {
		t.Fatalf("after a pause, at %s: %+v", paused.url, r.MustStats().Queues)
	}
	r.post(paused.first(postForm))
	if r.MustStats().Queues[name].Paused {
		t.Error("the queue is still paused")
	}
}

func TestRefusedWritesChangeNothing(t *testing.T) {
	r := newRig(t, dashboard.ReadOnly(func(r *http.Request) bool { return r.Header.Get("Role") == "viewer" }))
	r.MustEnqueue("mail", "a")
	r.work("mail", die("refused"))
	r.MustEnqueue("mail", "b")
	before := r.MustStats().Seq
	viewer := http.Header{"Role": {"viewer"}}
	for _, action := range []string{"retry?id=1", "cancel?id=2", "retry-all?", "cancel-all?", "pause?queue=default", "resume?queue=default"} {
		r.send(http.MethodPost, action, viewer, http.StatusForbidden).says("not change it")
		r.send(http.MethodPost, action, http.Header{"Sec-Fetch-Site": {"cross-site"}}, http.StatusForbidden)
		r.send(http.MethodPost, action, http.Header{"Origin": {"http://127.0.0.1:1"}}, http.StatusForbidden)
		r.send(http.MethodPost, action+"&at=1", nil, http.StatusBadRequest).says("past cannot be changed")
		r.send(http.MethodGet, action, nil, http.StatusNotFound)
	}
	for _, view := range []string{"", "jobs", "job?id=1", "job?id=2", "queues"} {
		r.send(http.MethodGet, view, viewer, http.StatusOK).says("Read only").omits(`method="post"`, "confirm?")
	}
	r.send(http.MethodGet, "confirm?action=cancel", viewer, http.StatusForbidden)
	expect.Equal(t, "the events in the log", r.MustStats().Seq, before)
}

func TestAnActionLeadsBackIntoTheDashboard(t *testing.T) {
	r := newRig(t)
	for _, back := range []string{r.server.URL + "/outside", "/outside", "../outside"} {
		expect.Equal(t, "where back="+back+" leads", r.post("pause?queue=default&back="+url.QueryEscape(back)).url, r.url(""))
	}
}

func TestPagesCarryAStrictPolicy(t *testing.T) {
	policy := newRig(t).get("").header.Get("Content-Security-Policy")
	expect.Contains(t, policy, "default-src 'none'", "frame-ancestors 'none'")
	expect.Lacks(t, policy, "unsafe")
}

// Package url drops a parameter that it cannot read, and no filter means every job.
func TestAnUnreadableFilterChangesNothing(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	for _, query := range []string{"task=a;b", "search=100%"} {
		r.send(http.MethodPost, "cancel-all?"+query, nil, http.StatusBadRequest).says("malformed")
		r.send(http.MethodGet, "confirm?action=cancel&"+query, nil, http.StatusBadRequest).says("malformed")
	}
	r.ExpectState(1, queue.Queued)
}
