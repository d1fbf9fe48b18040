// Package dashboard shows a queue on the web: [New] serves the pages, and
// [Metrics] the series for Prometheus.
//
// Neither has a login. Put them behind your application's own.
package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// An Option changes how [New] serves the dashboard.
type Option func(*site)

// ReadOnly hides and refuses every action for the requests that restricted reports true for.
func ReadOnly(restricted func(*http.Request) bool) Option {
	return func(s *site) { s.restricted = restricted }
}

type site struct {
	q          *queue.Queue
	restricted func(*http.Request) bool
	scanLimit  time.Duration // for a read that may have to scan
}

// New returns the dashboard of q. Its links are relative, so it works under any
// prefix with [http.StripPrefix]. It changes the queue only on POST, and refuses
// a POST from another origin.
func New(q *queue.Queue, options ...Option) http.Handler {
	s := &site{q: q, restricted: func(*http.Request) bool { return false }, scanLimit: 1500 * time.Millisecond}
	for _, option := range options {
		option(s)
	}
	return withPolicy(http.NewCrossOriginProtection().Handler(rooted(s.routes())))
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", serveView(s, "overview", loadOverview))
	mux.Handle("GET /queues", serveView(s, "queues", loadQueues))
	mux.Handle("GET /jobs", serveView(s, "jobs", loadJobs))
	mux.Handle("GET /job", serveView(s, "job", loadJob))
	mux.Handle("GET /errors", serveView(s, "errors", loadErrors))
	mux.Handle("GET /confirm", serveView(s, "confirm", loadConfirmation))
	mux.Handle("GET /payload", s.serveValue(func(job queue.Job) []byte { return job.Payload }))
	mux.Handle("GET /result", s.serveValue(func(job queue.Job) []byte { return job.Result }))
	mux.HandleFunc("GET /static/{file}", serveStatic)
	mux.Handle("GET /{view}", s.handle("", func(context.Context, http.ResponseWriter, *visit) error { return errNoPage }))

	mux.Handle("POST /retry", s.serveAction(onJob(s.q.Retry, "retried")))
	mux.Handle("POST /cancel", s.serveAction(onJob(s.q.Cancel, "cancelled")))
	mux.Handle("POST /retry-all", s.serveAction(onAll(s.q, bulkActions["retry"], "retried")))
	mux.Handle("POST /cancel-all", s.serveAction(onAll(s.q, bulkActions["cancel"], "cancelled")))
	mux.Handle("POST /pause", s.serveAction(onQueue(s.q.Pause)))
	mux.Handle("POST /resume", s.serveAction(onQueue(s.q.Resume)))
	return mux
}

// handle makes a visit of each request, and shows any error of answer in place of the view.
func (s *site) handle(view string, answer func(context.Context, http.ResponseWriter, *visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(r, view)
		// [url.URL.Query] reads such a query only in part: without its filter, an action would change every job.
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
			v.fail(w, fmt.Errorf("%w: the address is malformed: %.200s", queue.ErrInvalid, err.Error()))
		} else if err := answer(r.Context(), w, v); err != nil {
			v.fail(w, err)
		}
	})
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// rooted accepts a prefix that was stripped with or without its last slash.
func rooted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _, _ := strings.Cut(r.RequestURI, "?")
		if r.URL.Path == "" && !strings.HasSuffix(asked, "/") { // Relative links need the slash.
			redirect(w, link{view: "./" + path.Base(asked) + "/", query: r.URL.Query()})
			return
		}
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/"+strings.TrimPrefix(r.URL.Path, "/"), ""
		next.ServeHTTP(w, r)
	})
}

// redirect leaves the address relative. [http.Redirect] would resolve it without the prefix.
func redirect(w http.ResponseWriter, to link) {
	w.Header().Set("Location", to.String())
	w.WriteHeader(http.StatusSeeOther)
}
