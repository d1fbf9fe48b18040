package dashboard_test

import (
	"context"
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
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const prefix = "/admin/queue"

// A rig is a queue with its dashboard under a prefix, on loopback.
type rig struct {
	*testqueue.Rig
	server *httptest.Server
}

func newRig(t *testing.T, options ...dashboard.Option) *rig {
	t.Helper()
	q := testqueue.New(t, testqueue.RealClock)
	// No scan may run out of time merely because the machine is busy.
	options = append([]dashboard.Option{dashboard.Patience(time.Hour)}, options...)
	server := httptest.NewServer(http.StripPrefix(prefix, dashboard.New(q.Queue, options...)))
	t.Cleanup(server.Close)
	return &rig{q, server}
}

func (r *rig) url(view string) string { return r.server.URL + prefix + "/" + view }

func (r *rig) enqueueMany(n int, request func(i int) queue.Request) {
	r.T.Helper()
	requests := make([]queue.Request, n)
	for i := range requests {
		requests[i] = request(i)
	}
	r.MustEnqueueMany(requests...)
}

// work runs handler until no job is due. Enqueue other tasks afterwards, or they fail as unknown.
func (r *rig) work(task string, handler worker.Handler) {
	r.T.Helper()
	r.Drain(r.WorkerFor(task, handler, worker.Name("worker-1")))
}

func succeed(_ context.Context, job *testqueue.Job) error { return job.SetResult("all done") }

func die(message string) worker.Handler {
	return testqueue.Returning(worker.Permanent(errors.New(message)))
}

// A page is the answer to a request, after any redirects.
type page struct {
	t      *testing.T
	url    string
	header http.Header
	html   string
}

func (r *rig) send(method, view string, header http.Header, status int) page {
	r.T.Helper()
	request, err := http.NewRequestWithContext(r.T.Context(), method, r.url(view), nil)
	expect.OK(r.T, err)
	request.Header = header
	response, err := r.server.Client().Do(request)
	expect.OK(r.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.OK(r.T, err)
	p := page{r.T, response.Request.URL.String(), response.Header, string(body)}
	if response.StatusCode != status {
		r.T.Fatalf("%s %s: status %d, want %d: %s", method, view, response.StatusCode, status, p.text())
	}
	return p
}

func (r *rig) get(view string) page {
	r.T.Helper()
	return r.send(http.MethodGet, view, nil, http.StatusOK)
}

func (r *rig) post(view string) page {
	r.T.Helper()
	return r.send(http.MethodPost, view, nil, http.StatusOK)
}

var tags = regexp.MustCompile(`<[^>]*>`)

func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.html, " "))), " ")
}

func (p page) says(phrases ...string) page {
	p.t.Helper()
	expect.Contains(p.t, p.text(), phrases...)
	return p
}

func (p page) omits(phrases ...string) page {
	p.t.Helper()
	expect.Lacks(p.t, p.html, phrases...)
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
	expect.Equal(p.t, "the jobs of "+p.url, strings.Join(p.all(jobRow), " "), ids)
	return p
}
