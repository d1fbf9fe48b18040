package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rewindq/rewindq/dashboard"
)

func FuzzAnyAddressGetsAPage(f *testing.F) {
	for _, seed := range []string{
		"?window=7d&at=1970-01-01T00:00", "?at=9999-12-31T23:59:59Z", "jobs?state=dead&from=9223372036854775807&parent=1&search=a",
		"job?id=1&at=2&until=9223372036854775807", "job?id=1&until=-1", "errors?window=all&state=x", "queues?from=%ff", "confirm?action=retry", "payload?id=0",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "/"+address, nil)
		if err != nil {
			t.Skip("HTTP cannot carry it")
		}
		r, page := newRig(t), httptest.NewRecorder()
		r.MustEnqueue("mail", "a")
		r.work("mail", die("refused"))
		before := r.MustStats().Seq
		dashboard.New(r.Queue).ServeHTTP(page, request)
		if page.Code >= 500 || r.MustStats().Seq != before {
			t.Errorf("the status is %d, and the log went from %d to %d events: %s", page.Code, before, r.MustStats().Seq, page.Body)
		}
	})
}
