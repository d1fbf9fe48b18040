package server_test

import (
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestAStopEndsWaitsAndLetsWritesFinish(t *testing.T) {
	t.Parallel()
	s := unserved(t)
	s.MustEnqueue("t", nil)
	handler, arrived := s.handler(), make(chan struct{}, 2)
	s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		handler.ServeHTTP(w, r)
	}))
	unused := s.dial("GET /healthz HTTP/1.1")
	const job = `{"task":"t"}`
	waiting, writing := s.begin("GET /v1/jobs/1?wait=10m", 0, bearer(token)), s.begin("POST /v1/jobs", len(job), bearer(token))
	expect.Receive(s.T, arrived)
	expect.Receive(s.T, arrived)

	go s.stop()
	s.replyOn(waiting).is(503, `"code":"closed"`, "try again")
	s.expectHangUp(unused) // If that took the whole grace, the write below is cut off.
	_, err := io.WriteString(writing, job)
	expect.OK(t, err)
	s.replyOn(writing).is(201)
	for _, conn := range []net.Conn{waiting, writing} {
		s.expectHangUp(conn)
	}
}
