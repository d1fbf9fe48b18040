package dashboard_test

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const prefix = "/admin/queue"

// A rig is a queue with its dashboard under a prefix, on loopback.
type rig struct {
	t      *testing.T
	q      *queue.Queue
	server *httptest.Server
}

func newRig(t *testing.T, options ...dashboard.Option) *rig {
	t.Helper()
	q, err := queue.Open(t.TempDir()+"/rewindq.db", queue.WithLogger(nil))
	check(t, err)
	t.Cleanup(func() { check(t, q.Close()) })
	// No scan may run out of time merely because the machine is busy.
	options = append([]dashboard.Option{dashboard.Patience(time.Hour)}, options...)
	server := httptest.NewServer(http.StripPrefix(prefix, dashboard.New(q, options...)))
	t.Cleanup(server.Close)
	return &rig{t, q, server}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) url(view string) string { return r.server.URL + prefix + "/" + view }

func (r *rig) enqueue(task, payload string, options ...queue.Option) {
	r.t.Helper()
	r.enqueueMany(1, func(int) queue.Request { return queue.Request{Task: task, Payload: payload, Options: options} })
}

func (r *rig) enqueueMany(n int, request func(i int) queue.Request) {
	r.t.Helper()
	requests := make([]queue.Request, n)
	for i := range requests {
		requests[i] = request(i)
	}
	_, err := r.q.EnqueueMany(r.t.Context(), requests)
	check(r.t, err)
}

type anyJob = worker.Job[json.RawMessage]

// work runs handler until no job is due. Enqueue other tasks afterwards, or they fail as unknown.
func (r *rig) work(task string, handler func(context.Context, *anyJob) error) {
	r.t.Helper()
	w := worker.New(r.q, worker.Name("worker-1"))
	worker.Handle(w, queue.NewTask[json.RawMessage](task), handler)
	check(r.t, w.Drain(r.t.Context()))
}

func succeed(_ context.Context, job *anyJob) error { return job.SetResult("all done") }

func die(message string) func(context.Context, *anyJob) error {
	return func(context.Context, *anyJob) error { return worker.Permanent(errors.New(message)) }
}

func (r *rig) stats() queue.Stats {
	r.t.Helper()
	stats, err := r.q.Stats(r.t.Context())
	check(r.t, err)
	return stats
}

func (r *rig) wantState(id int64, want queue.State) {
	r.t.Helper()
	job, err := r.q.Get(r.t.Context(), id)
	check(r.t, err)
	if job.State != want {
		r.t.Errorf("job %d is %s, want %s", id, job.State, want)
	}
}

// A page is the answer to a request, after any redirects.
type page struct {
	t      *testing.T
	url    string
	header http.Header
	html   string
}

func (r *rig) send(method, view string, header http.Header, status int) page {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.url(view), nil)
	check(r.t, err)
	request.Header = header
	response, err := r.server.Client().Do(request)
	check(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(r.t, err)
	p := page{r.t, response.Request.URL.String(), response.Header, string(body)}
	if response.StatusCode != status {
		r.t.Fatalf("%s %s: status %d, want %d: %s", method, view, response.StatusCode, status, p.text())
	}
	return p
}

func (r *rig) get(view string) page {
	r.t.Helper()
	return r.send(http.MethodGet, view, nil, http.StatusOK)
}

func (r *rig) post(view string) page {
	r.t.Helper()
	return r.send(http.MethodPost, view, nil, http.StatusOK)
}

var tags = regexp.MustCompile(`<[^>]*>`)

func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.html, " "))), " ")
}

func (p page) says(phrases ...string) page {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.text(), phrase) {
			p.t.Errorf("%s does not say %q: %.3000s", p.url, phrase, p.text())
		}
	}
	return p
}

func (p page) omits(phrases ...string) page {
	p.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.html, phrase) {
			p.t.Errorf("%s holds %q", p.url, phrase)
		}
	}
	return p
}

// all returns what the first group of pattern matches in the page's source.
func (p page) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.html, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (p page) first(pattern string) string {
	p.t.Helper()
	found := p.all(pattern)
	if len(found) == 0 {
		p.t.Fatalf("%s has nothing like %s: %.3000s", p.url, pattern, p.text())
	}
	return found[0]
}

const (
	jobRow   = `<tr id="job-(\d+)"`
	nextPage = `rel="next" href="([^"]*)"`
	postForm = `method="post" action="([^"]*)"`
	goOn     = `href="([^"]*wait=1[^"]*)"`
)

func (p page) lists(ids string) page {
	p.t.Helper()
	if got := strings.Join(p.all(jobRow), " "); got != ids {
		p.t.Errorf("%s lists jobs %q, want %q", p.url, got, ids)
	}
	return p
}
