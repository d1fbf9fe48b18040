package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
	"github.com/rewindq/rewindq/worker"
)

const (
	token     = "full-6fd1c0a2"
	readToken = "read-90be77d3"
	// hangAfter only turns a hang into a failure. No test depends on being quick.
	hangAfter = time.Minute
)

var tokens = []server.Option{server.Token(token), server.ReadOnlyToken(readToken)}

// A rig is a queue in a real file, served on loopback.
type rig struct {
	*queue.Queue
	t       *testing.T
	ctx     context.Context
	path    string
	address string
	stop    func()
}

func newRig(t *testing.T, options ...queue.OpenOption) *rig {
	s := unserved(t, options...)
	s.serve(s.handler())
	return s
}

func unserved(t *testing.T, options ...queue.OpenOption) *rig {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), hangAfter)
	t.Cleanup(cancel)
	path := filepath.Join(t.TempDir(), "q.db")
	return &rig{Queue: open(t, path, options...), t: t, ctx: ctx, path: path}
}

// open returns a queue that is verified at teardown, unless the test has closed it.
func open(t *testing.T, address string, options ...queue.OpenOption) *queue.Queue {
	t.Helper()
	q, err := queue.Open(address, append(options, queue.WithLogger(nil))...)
	check(t, err)
	t.Cleanup(func() {
		if err := errors.Join(q.Verify(context.WithoutCancel(t.Context())), q.Close()); err != nil && !errors.Is(err, queue.ErrClosed) {
			t.Errorf("the queue is unsound after the test: %v", err)
		}
	})
	return q
}

func (s *rig) handler(options ...server.Option) http.Handler {
	handler, err := server.New(s.Queue, append(options, tokens...)...)
	check(s.t, err)
	return handler
}

func (s *rig) serve(handler http.Handler) { s.serveWith(server.Serve, handler) }

func (s *rig) serveWith(serve func(context.Context, net.Listener, http.Handler) error, handler http.Handler) {
	listener := listen(s.t)
	s.address = listener.Addr().String()
	s.stop = background(s.t, func(ctx context.Context) error { return serve(ctx, listener, handler) })
}

func (s *rig) url() string { return "http://" + s.address }

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	return listener
}

// background calls run until stop is called or the test ends.
func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("in the background: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// A reply is a response that has been read.
type reply struct {
	t      *testing.T
	asked  string
	status int
	header http.Header
	body   string
}

// send makes a request like "GET /v1/stats", as curl would, with headers like
// "Name: value". It has no token, and follows no redirect.
func (s *rig) send(line, body string, headers ...string) reply {
	s.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.ctx, method, s.url()+target, strings.NewReader(body))
	check(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(s.t, err)
	return reply{s.t, line, response.StatusCode, response.Header, string(text)}
}

// ask is send with the token.
func (s *rig) ask(line, body string, headers ...string) reply {
	s.t.Helper()
	return s.send(line, body, append(headers, bearer(token))...)
}

func bearer(token string) string { return "Authorization: Bearer " + token }

// is checks the status, and that the body holds each of the parts.
func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: got status %d, want %d; the body is %.500s", r.asked, r.status, status, r.body)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			r.t.Errorf("%s: %s is not in %.2000s", r.asked, part, r.body)
		}
	}
	return r
}

func (r reply) lacks(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.body, part) {
			r.t.Errorf("%s: %s is in %.2000s", r.asked, part, r.body)
		}
	}
}

func (r reply) has(header, want string) reply {
	r.t.Helper()
	if got := r.header.Get(header); got != want {
		r.t.Errorf("%s: the header %s is %q, want %q", r.asked, header, got, want)
	}
	return r
}

func decode[T any](r reply) (value T) {
	r.t.Helper()
	check(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *rig) enqueue(task string, payload any, options ...queue.Option) queue.Job {
	s.t.Helper()
	job, err := s.Enqueue(s.ctx, task, payload, options...)
	check(s.t, err)
	return job
}

// work runs the due jobs of a task, which all end with outcome.
func (s *rig) work(task string, outcome error) {
	s.t.Helper()
	w := worker.New(s.Queue)
	worker.Handle(w, queue.NewTask[json.RawMessage](task), func(context.Context, *worker.Job[json.RawMessage]) error { return outcome })
	check(s.t, w.Drain(s.ctx))
}

// unchanged fails the test if the log has grown by the time that it ends.
func (s *rig) unchanged() {
	before := s.stats().Seq
	s.t.Cleanup(func() {
		if after := s.stats().Seq; after != before {
			s.t.Errorf("the log grew from %d to %d events", before, after)
		}
	})
}

func (s *rig) stats() queue.Stats {
	s.t.Helper()
	stats, err := s.Stats(s.ctx)
	check(s.t, err)
	return stats
}

func receive[T any](s *rig, from <-chan T) (value T) {
	s.t.Helper()
	select {
	case value = <-from:
	case <-s.ctx.Done():
		s.t.Fatal("waited in vain")
	}
	return value
}
