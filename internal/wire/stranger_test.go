package wire_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

const queueID = "this-queue"

type doFunc = func(context.Context, backend.Call) error

// A stranger knows only HTTP, JSON and the protocol's page.
type stranger struct {
	t      *testing.T
	server *httptest.Server
	header http.Header
}

func newStranger(t *testing.T, do doFunc) *stranger {
	server := httptest.NewServer(&wire.Server{Do: do, QueueID: queueID})
	t.Cleanup(server.Close)
	return &stranger{t, server, http.Header{}}
}

// realQueue returns what answers the calls of a new queue, which is verified when the test ends.
func realQueue(t *testing.T, options ...queue.OpenOption) doFunc {
	t.Helper()
	return testqueue.Backend(testqueue.Open(t, testqueue.Path(t), options...)).Do
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

func (s *stranger) send(method, path, body string) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.server.URL+path, strings.NewReader(body))
	expect.OK(s.t, err)
	request.Header = s.header
	response, err := s.server.Client().Do(request)
	expect.OK(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	expect.OK(s.t, err)
	if kind := response.Header.Get("Content-Type"); kind != "application/json" || !json.Valid(text) {
		s.t.Fatalf("%s %s answered %s: %s", method, path, kind, text)
	}
	return reply{s.t, response.StatusCode, response.Header, string(text)}
}

func (s *stranger) call(name, body string) reply {
	s.t.Helper()
	return s.send(http.MethodPost, "/v1/"+name, body)
}

// has expects success, with at least the keys and values of want.
func (r reply) has(want string) reply {
	r.t.Helper()
	return r.expect(http.StatusOK, want)
}

func (r reply) fails(status int, code string, phrases ...string) {
	r.t.Helper()
	r.expect(status, `{"error":{"code":"`+code+`"}}`).mentions(phrases...)
}

func (r reply) mentions(phrases ...string) {
	r.t.Helper()
	expect.Contains(r.t, r.body, phrases...)
}

func (r reply) expect(status int, want string) reply {
	r.t.Helper()
	var got, wanted any
	expect.OK(r.t, json.Unmarshal([]byte(r.body), &got))
	expect.OK(r.t, json.Unmarshal([]byte(want), &wanted))
	if r.status != status || !covers(got, wanted) {
		r.t.Errorf("got %d %swant %d %s", r.status, r.body, status, want)
	}
	return r
}

// covers is equality, except that objects may have more keys than are wanted.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, same := got.(map[string]any)
		for key := range want {
			same = same && covers(object[key], want[key])
		}
		return same
	case []any:
		array, same := got.([]any)
		same = same && len(array) == len(want)
		for i := range want {
			same = same && covers(array[i], want[i])
		}
		return same
	}
	return reflect.DeepEqual(got, want)
}
