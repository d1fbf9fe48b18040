//go:build linux

package process_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// largestBody returns a request to route with as many jobs as one can hold.
func largestBody(route, job string) string {
	list := func(n int, item string) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	switch route {
	case "jobs":
		return list(queue.MaxBatchJobs, job)
	case "enqueue":
		return `{"jobs":` + list(queue.MaxBatchJobs, job) + `}`
	}
	const calls = 50
	return `{"calls":` + list(calls, `{"call":"enqueue","request":{"jobs":`+list(queue.MaxBatchJobs/calls, job)+`}}`) + `}`
}

// postAndDiscard expects success, and keeps none of a reply that may be huge.
func (s *service) postAndDiscard(network, address, route, body string) {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	request := expect.Must(http.NewRequestWithContext(s.T.Context(), http.MethodPost, s.URL+"/v1/"+route, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := transport.RoundTrip(request)
	if err != nil {
		s.T.Error(err)
		return
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode > http.StatusCreated {
		s.T.Errorf("got status %d, and the error %v", response.StatusCode, err)
	}
}

func TestFourHugeRequestsFitInTwoGibibytes(t *testing.T) {
	huge(t)
	payload := `"` + strings.Repeat("x", queue.MaxBatchBytes/queue.MaxBatchJobs-2) + `"`
	for size, job := range map[string]string{"empty": `{"task":"t"}`, "full": `{"task":"t","payload":` + payload + `}`} {
		for _, way := range []string{"tcp jobs", "tcp enqueue", "tcp batch", "unix enqueue", "unix batch", "both enqueue"} {
			t.Run(size+" "+way, func(t *testing.T) { // One at a time, unlike the tests of newSite.
				network, route, _ := strings.Cut(way, " ")
				s := &site{t: t, path: filepath.Join(t.TempDir(), "q.db"), scratch: t.TempDir()}
				served, body := s.serve(budget{2048, 600}), largestBody(route, job)
				addresses := map[string]string{"tcp": strings.TrimPrefix(served.URL, "http://"), "unix": s.path + ".sock"}
				var posts sync.WaitGroup
				for i := range 4 {
					network := strings.Replace(network, "both", []string{"tcp", "unix"}[i%2], 1)
					posts.Go(func() { served.postAndDiscard(network, addresses[network], route, body) })
				}
				posts.Wait()
				_, stats := served.ask(http.MethodGet, "/v1/stats", nil)
				expect.Contains(t, stats, fmt.Sprintf(`"queued":%d,`, 4*queue.MaxBatchJobs))
				status := expect.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", served.Pid())))
				t.Logf("%s", regexp.MustCompile(`VmData:.*`).Find(status))
			})
		}
	}
}
