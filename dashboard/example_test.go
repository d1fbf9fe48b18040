package dashboard_test

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func ExampleNew() {
	q, cleanup := testqueue.ForExample()
	defer cleanup()

	// The dashboard has no login. This stands for your application's.
	password := rand.Text()
	requireLogin := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, given, _ := r.BasicAuth(); subtle.ConstantTimeCompare([]byte(given), []byte(password)) != 1 {
				w.Header().Set("WWW-Authenticate", `Basic realm="queue"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
	mux := http.NewServeMux()
	mux.Handle("/admin/queue/", requireLogin(http.StripPrefix("/admin/queue", dashboard.New(q))))

	for _, given := range []string{"a guess", password} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/admin/queue/jobs", nil)
		r.SetBasicAuth("admin", given)
		mux.ServeHTTP(w, r)
		fmt.Println(w.Code)
	}
	// Output:
	// 401
	// 200
}

func ExampleMetrics() {
	q, cleanup := testqueue.ForExample()
	defer cleanup()
	expect.Must(q.Enqueue(context.Background(), "send_email", nil, queue.InQueue("mail")))

	scrape := httptest.NewRecorder()
	dashboard.Metrics(q).ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(scrape.Body.String()) {
		if strings.HasPrefix(line, "rewindq_due_jobs") {
			fmt.Print(line)
		}
	}
	// Output: rewindq_due_jobs{queue="mail"} 1
}
