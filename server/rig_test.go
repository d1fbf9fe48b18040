package server_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

const (
	token     = "full-6fd1c0a2"
	readToken = "read-90be77d3"
)

var tokens = []server.Option{server.Token(token), server.ReadOnlyToken(readToken)}

// A rig is a queue in a real file, served on loopback.
type rig struct {
	*testqueue.Rig
	address string
	stop    func()
}

func newRig(t *testing.T, options ...queue.OpenOption) *rig {
	s := unserved(t, options...)
	s.serve(s.handler())
	return s
}

func unserved(t *testing.T, options ...queue.OpenOption) *rig {
	return &rig{Rig: testqueue.New(t, append(options, testqueue.RealClock)...)}
}

func (s *rig) handler(options ...server.Option) http.Handler {
	handler, err := server.New(s.Queue, append(options, tokens...)...)
	expect.OK(s.T, err)
	return handler
}

func (s *rig) serve(handler http.Handler) { s.serveWith(server.Serve, handler) }

func (s *rig) serveWith(serve func(context.Context, net.Listener, http.Handler) error, handler http.Handler) {
	listener := listen(s.T)
	s.address = listener.Addr().String()
	s.stop = testqueue.Background(s.T, func(ctx context.Context) error { return serve(ctx, listener, handler) })
}

func (s *rig) url() string { return "http://" + s.address }

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, err)
	return listener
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
	s.T.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.Ctx, method, s.url()+target, strings.NewReader(body))
	expect.OK(s.T, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	expect.OK(s.T, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	expect.OK(s.T, err)
	return reply{s.T, line, response.StatusCode, response.Header, string(text)}
}

// ask is send with the token.
func (s *rig) ask(line, body string, headers ...string) reply {
	s.T.Helper()
	return s.send(line, body, append(headers, bearer(token))...)
}

func bearer(token string) string { return "Authorization: Bearer " + token }

// is checks the status, and that the body holds each of the parts.
func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: got status %d, want %d; the body is %.500s", r.asked, r.status, status, r.body)
	}
	expect.Contains(r.t, r.body, parts...)
	return r
}

func (r reply) lacks(parts ...string) {
	r.t.Helper()
	expect.Lacks(r.t, r.body, parts...)
}

func (r reply) has(header, want string) reply {
	r.t.Helper()
	expect.Equal(r.t, r.asked+": the header "+header, r.header.Get(header), want)
	return r
}

func decode[T any](r reply) T {
	r.t.Helper()
	return expect.JSON[T](r.t, r.body)
}

// work runs the due jobs of a task, which all end with outcome.
func (s *rig) work(task string, outcome error) {
	s.T.Helper()
	s.Drain(s.WorkerFor(task, testqueue.Returning(outcome)))
}

// unchanged fails the test if the log has grown by the time that it ends.
func (s *rig) unchanged() {
	before := s.MustStats().Seq
	s.T.Cleanup(func() {
		expect.Equal(s.T, "the events in the log", s.MustStats().Seq, before)
	})
}
