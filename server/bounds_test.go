package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

const timeout = time.Second

func newImpatientRig(t *testing.T) *rig {
	s := unserved(t)
	s.serveWith(server.ServeImpatiently, s.handler(server.Patience(timeout)))
	return s
}

// dial sends the lines of a request's head, or of a part of one.
func (s *rig) dial(lines ...string) net.Conn {
	conn, err := net.Dial("tcp", s.address)
	expect.OK(s.T, err)
	s.T.Cleanup(func() { conn.Close() })
	expect.OK(s.T, conn.SetDeadline(time.Now().Add(expect.HangAfter)))
	_, err = io.WriteString(conn, strings.Join(lines, "\r\n")+"\r\n")
	expect.OK(s.T, err)
	return conn
}

// begin sends the head of a request, and none of its body.
func (s *rig) begin(line string, length int, headers ...string) net.Conn {
	return s.dial(line+" HTTP/1.1", "Host: "+s.address, strings.Join(append(headers, fmt.Sprint("Content-Length: ", length)), "\r\n"), "")
}

func (s *rig) replyOn(conn net.Conn) reply {
	s.T.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	expect.OK(s.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.OK(s.T, err)
	return reply{s.T, "a raw request", response.StatusCode, response.Header, string(body)}
}

func (s *rig) expectHangUp(conn net.Conn) {
	s.T.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		s.T.Error("the server kept the connection open")
	}
}

func TestARefusalDoesNotWaitForTheBody(t *testing.T) {
	t.Parallel()
	s := unserved(t)
	s.serve(s.handler(server.Patience(time.Hour)))
	s.replyOn(s.begin("POST /v1/jobs", 100)).is(401)
	s.replyOn(s.begin("POST /v1/jobs", 100, "Expect: 100-continue")).is(401)
	s.replyOn(s.begin("GET /login", 1<<20+1)).is(413)
	for path, limit := range map[string]int{"/v1/jobs": 512, "/v1/enqueue": 512, "/v1/list": 16, "/login": 1, "/queues": 1} {
		s.replyOn(s.begin("POST "+path, limit<<20+1, bearer(token))).is(413, fmt.Sprint("limit of ", limit, " MiB"))
	}
}

func TestABodyOfUndeclaredLengthIsBoundedToo(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	conn := s.dial("POST /v1/list HTTP/1.1", "Host: q", bearer(token), "Transfer-Encoding: chunked", "")
	const size = 16<<20 + 1
	_, err := fmt.Fprintf(conn, "%x\r\n%s\r\n0\r\n\r\n", size, strings.Repeat(" ", size))
	expect.OK(t, err)
	s.replyOn(conn).is(400, "too large")
}

func TestSlowAndIdleClientsAreCutOff(t *testing.T) {
	t.Parallel()
	s := newImpatientRig(t)
	s.unchanged()
	trickling := s.begin("POST /v1/jobs", 1<<20, bearer(token))
	go func() {
		for err := error(nil); err == nil; _, err = io.WriteString(trickling, " ") {
			time.Sleep(timeout / 20)
		}
	}()
	for _, conn := range []net.Conn{
		s.dial("GET /healthz HTTP/1.1"),
		s.begin("GET /healthz", 0),
		s.begin("GET /healthz", 10),
		s.begin("POST /v1/enqueue", 10),
		s.begin("POST /v1/enqueue", 10, bearer(token)),
		s.begin("OPTIONS *", 10),
		s.begin("POST /v1/jobs", 10, "Expect: wonders"),
		trickling,
	} {
		s.expectHangUp(conn)
	}
}

func TestASteadyBodyMayTakeLong(t *testing.T) {
	t.Parallel()
	s := newImpatientRig(t)
	const job, strides = `{"task":"t"}`, 15
	stride := strings.Repeat(" ", 32<<10)
	conn := s.begin("POST /v1/jobs", strides*len(stride)+len(job), bearer(token))
	for range strides {
		_, err := io.WriteString(conn, stride)
		expect.OK(t, err)
		time.Sleep(timeout / 10)
	}
	_, err := io.WriteString(conn, job)
	expect.OK(t, err)
	s.replyOn(conn).is(201)
}

func TestALongPollOutlastsThePatience(t *testing.T) {
	t.Parallel()
	s := newImpatientRig(t)
	s.MustEnqueue("t", nil)
	began, plain := time.Now(), s.begin("GET /v1/jobs/1?wait=2s", 0, bearer(token))
	s.ask("POST /v1/get", `{"id":1,"wait_seconds":2}`).is(200, `"state":"queued"`)
	s.replyOn(plain).is(200, `"state":"queued"`)
	if took := time.Since(began); took < 2*time.Second {
		t.Errorf("the wait ended after %s", took)
	}
}

func TestAReaderThatStallsIsCutOff(t *testing.T) {
	t.Parallel()
	s := unserved(t)
	handler, ended := s.handler(server.Patience(timeout)), make(chan struct{})
	s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(ended)
		handler.ServeHTTP(w, r)
	}))
	// The reply repeats the jobs, and is more than the kernel's buffers hold.
	job := `{"task":"t","payload":"` + strings.Repeat("x", queue.MaxValueBytes-2) + `"}`
	body := "[" + strings.Repeat(job+",", 15) + job + "]"
	conn := s.begin("POST /v1/jobs", len(body), bearer(token))
	expect.OK(t, conn.(*net.TCPConn).SetReadBuffer(128<<10))
	_, err := io.WriteString(conn, body)
	expect.OK(t, err)
	expect.Receive(s.T, ended)
	if n, _ := io.Copy(io.Discard, conn); n == 0 || n >= int64(len(body)) {
		t.Errorf("got %d bytes of a reply of more than %d, want a part of it", n, len(body))
	}
}
