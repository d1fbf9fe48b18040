package wire_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
)

const (
	smallSize = 64 << 10
	largeSize = 2 << 20
)

// A stalledServer has room for one body of each kind and for two waiters, and ends no call until it resumes.
type stalledServer struct {
	wire.Server
	t       *testing.T
	started chan backend.Call
	resume  chan struct{}
}

func withStalledServer(t *testing.T, test func(*testing.T, *stalledServer)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stalledServer{t: t, started: make(chan backend.Call, 100), resume: make(chan struct{})}
		s.Budgets = &limits.Budgets{Small: limits.NewBudget(smallSize, 2), Large: limits.NewBudget(largeSize, 2), Exchanges: limits.NewBudget(largeSize, 2)}
		s.Do = func(ctx context.Context, call backend.Call) error {
			s.started <- call
			select {
			case <-s.resume:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		test(t, s)
	})
}

// A post is a request in progress.
type post struct {
	*httptest.ResponseRecorder
	body   *strings.Reader
	cancel func()
}

// post pads the body to size, and returns once the request can go no further.
func (s *stalledServer) post(name, body string, size int, changes ...func(*http.Request)) post {
	ctx, cancel := context.WithCancel(s.t.Context())
	p := post{httptest.NewRecorder(), strings.NewReader(body + strings.Repeat(" ", max(size-len(body), 0))), cancel}
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/"+name, p.body)
	for _, change := range changes {
		change(request)
	}
	go s.ServeHTTP(p, request)
	synctest.Wait()
	return p
}

func (s *stalledServer) expectStarted(n int) {
	s.t.Helper()
	synctest.Wait()
	expect.Equal(s.t, "the calls that have started", len(s.started), n)
}

func chunked(r *http.Request)   { r.ContentLength = -1 }
func overHTTP2(r *http.Request) { r.ProtoMajor = 2 }

func TestABodyWaitsUnreadUntilThereIsRoom(t *testing.T) {
	for _, c := range []struct {
		name, body string
		size       int
	}{
		{"enqueue", oneJob, smallSize}, {"enqueue", oneJob, largeSize}, {"enqueue", oneJob, 2 * largeSize},
		{"batch", "{}", largeSize}, {"list", "{}", largeSize}, {"exchange", "{}", largeSize},
	} {
		withStalledServer(t, func(t *testing.T, s *stalledServer) {
			s.post(c.name, c.body, c.size)
			leaver, waiter, refused := s.post(c.name, c.body, c.size), s.post(c.name, c.body, c.size), s.post(c.name, c.body, c.size)
			s.expectStarted(1)
			expect.Equal(t, "the bytes left unread", waiter.body.Len(), c.size)
			expect.Equal(t, "the status past the limit", refused.Code, http.StatusServiceUnavailable)
			expect.Contains(t, refused.Body.String(), "unavailable", "not carried out")

			leaver.cancel()
			synctest.Wait()
			close(s.resume)
			s.expectStarted(2)
			expect.Lacks(t, waiter.Body.String(), "error")
		})
	}
}

func TestASlowUploadHoldsUpOnlyOtherLargeOnes(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		upload, sender := io.Pipe()
		s.post("enqueue", "", largeSize, func(r *http.Request) { r.Body = upload })
		s.post("enqueue", oneJob, largeSize)
		s.post("enqueue", oneJob, largeSize, chunked)
		s.expectStarted(0)

		s.post("enqueue", oneJob, smallSize, chunked)
		s.post("enqueue", oneJob, 0)
		s.post("get", `{"id":1,"wait_seconds":1}`, 0)
		s.post("exchange", "{}", smallSize)
		s.post("exchange", "{}", largeSize)
		s.expectStarted(5)

		expect.OK(t, sender.CloseWithError(io.ErrUnexpectedEOF))
		close(s.resume)
		s.expectStarted(7)
	})
}

func TestACallThatWaitsOrFailsKeepsNoRoom(t *testing.T) {
	for _, size := range []int{smallSize, largeSize} {
		withStalledServer(t, func(_ *testing.T, s *stalledServer) {
			for range 2 {
				s.post("enqueue", "{", size)
				s.post("dance", "{}", size)
				s.post("events", `{"wait_seconds":1}`, size)
				s.post("exchange", `{"wait_seconds":1}`, size)
			}
			s.expectStarted(4)
		})
	}
}

func TestNoBodyWaitsUnreadOverHTTP2(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		s.post("enqueue", oneJob, smallSize, overHTTP2)
		s.post("enqueue", oneJob, largeSize, overHTTP2)
		expect.Equal(t, "the unread bytes of a small body", s.post("enqueue", oneJob, smallSize, overHTTP2).body.Len(), 0)
		expect.Equal(t, "the status of a large one", s.post("enqueue", oneJob, largeSize, overHTTP2).Code, http.StatusServiceUnavailable)
		close(s.resume)
		s.expectStarted(3)
	})
}
