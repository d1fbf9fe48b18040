package server_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

func TestNewRefusesTokensThatCannotWork(t *testing.T) {
	t.Parallel()
	s := unserved(t)
	for name, options := range map[string][]server.Option{
		"none":           nil,
		"empty":          {server.Token("")},
		"only read-only": {server.ReadOnlyToken(readToken)},
		"the same twice": {server.Token(token), server.ReadOnlyToken(token)},
		"a line end":     {server.Token(token + "\n")},
	} {
		if _, err := server.New(s.Queue, options...); !errors.Is(err, queue.ErrInvalid) || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.MustEnqueue("t", "private")
	s.unchanged()
	requests := []string{"GET /", "GET /queues", "GET /metrics", "GET /nothing", "POST /healthz", "GET /v1/stats?token=" + token, "GET /jobs?token=" + token}
	for line := range s.description().operations {
		requests = append(requests, strings.NewReplacer("{id}", "1", "{name}", "default").Replace(line))
	}
	for _, request := range requests {
		for _, header := range []string{"Accept: */*", "Authorization: Bearer", "Authorization: " + token, bearer(token + "x"), bearer(token[1:])} {
			s.send(request, "", header).is(401).has("WWW-Authenticate", `Bearer realm="rewindq"`).lacks(token[1:], "private")
		}
	}
	s.send("GET /v1/ping", "").is(401, `"code":"unauthorized"`)
	s.send("GET /v1/ping", "", "Authorization: bearer "+token).is(200)
	expect.Fails(t, expect.ErrorOf(queue.Open(s.url(), queue.WithToken("wrong"))), queue.ErrUnauthorized)
}

func TestTheReadOnlyTokenLooksAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	s.MustEnqueue("t", "visible")
	s.unchanged()
	looking := bearer(readToken)
	for _, request := range []string{"GET /", "GET /metrics", "GET /v1/jobs", "GET /v1/jobs/1/history", "POST /v1/list", "POST /v1/verify"} {
		s.send(request, "", looking).is(200)
	}
	s.send("POST /v1/prune", `{"older_than_seconds":0,"dry_run":true}`, looking).is(200)

	changes := map[string]string{
		"/v1/jobs": `{"task":"t"}`, "/v1/jobs/1/cancel": "", "/v1/jobs/1/retry": "",
		"/v1/queues/default/pause": "", "/v1/queues/default/resume": "",
		"/v1/batch": `{"calls":[{"call":"cancel","request":{"id":1}}]}`,
	}
	for name, call := range calls.ByName {
		if calls.Changes(reflect.New(call.Type).Interface().(backend.Call)) {
			changes["/v1/"+name] = ""
		}
	}
	for path, body := range changes {
		s.send("POST "+path, body, looking).is(403, `"code":"read_only"`)
	}
	s.send("GET /job?id=1", "", looking).is(200, "visible").lacks(`method="post"`)
	s.ask("GET /job?id=1", "").is(200, `method="post"`)
	for _, action := range []string{"cancel", "retry", "cancel-all", "retry-all", "pause", "resume"} {
		s.send("POST /"+action, "id=1&queue=default", looking).is(403)
	}
	expect.Fails(t, testqueue.Open(t, s.url(), queue.WithToken(readToken)).Cancel(s.Ctx, 1), queue.ErrReadOnly)
}

func TestHealthIsOpenAndFailsWithTheQueue(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	expect.Equal(t, "the answer of a healthy server", s.send("GET /healthz", "").is(200).body, "ok\n")
	expect.OK(t, s.Close())
	defer s.Connect()
	expect.Equal(t, "the answer of a server without its queue", s.send("GET /healthz", "").is(503).body, "unavailable\n")
}
