//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// TestMain lets the test's own binary be the service.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_SERVICE") != "" {
		main()
		return
	}
	m.Run()
}

// A ledger lists the emails that were seen for each customer, in order.
type ledger struct {
	sync.Mutex
	emails map[string][]string
	total  atomic.Int64
}

func (l *ledger) add(s Signup) {
	l.Lock()
	defer l.Unlock()
	l.emails[s.Customer] = append(l.emails[s.Customer], s.Email)
	l.total.Add(1)
}

// receiver takes webhooks, and refuses every seventh.
func receiver(received *ledger) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		var s Signup
		if json.NewDecoder(r.Body).Decode(&s) != nil || calls.Add(1)%7 == 0 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		received.add(s)
	}
}

type process struct {
	*child.Process
	url string
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "BE_THE_SERVICE=1", "ADMIN_TOKEN=secret")
	p := &process{Process: child.Start(t, "the service", cmd)}
	expect.Eventually(t, "the service has started", func() bool { return p.HasExited() || strings.Contains(p.Stdout(), "\n") })
	expect.Must(fmt.Sscanf(p.Stdout(), "listening on %s\n", &p.url))
	return p
}

func (p *process) stop() (mails int) { return strings.Count(p.Stop(), "Welcome") }

func (p *process) accepts(s Signup) bool {
	//nolint:noctx // The process answers or exits.
	response, err := http.PostForm(p.url+"/signup", url.Values{"customer": {s.Customer}, "email": {s.Email}})
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusAccepted
}

func TestARollingRestartLosesNoSignupAndKeepsEachCustomersOrder(t *testing.T) {
	accepted, received := &ledger{emails: map[string][]string{}}, &ledger{emails: map[string][]string{}}
	hooks := httptest.NewServer(receiver(received))
	defer hooks.Close()
	db := filepath.Join(t.TempDir(), "signup.db")
	args := []string{"-db", db, "-listen", "127.0.0.1:0", "-webhooks", hooks.URL}
	var pool [2]atomic.Pointer[process]
	for i := range pool {
		pool[i].Store(start(t, args...))
	}

	var customers sync.WaitGroup
	var enough atomic.Bool
	defer enough.Store(true)
	for c := range 8 {
		customers.Go(func() {
			for n := 0; !enough.Load(); n++ {
				s := Signup{fmt.Sprint("shop-", c), fmt.Sprintf("user-%d@example.com", n)}
				for try := n; !pool[try%len(pool)].Load().accepts(s); try++ {
					if t.Context().Err() != nil {
						return
					}
				}
				accepted.add(s)
			}
		})
	}

	mails := 0
	for i := range 2 * len(pool) {
		goal := received.total.Load() + 50
		expect.Eventually(t, "more webhooks have come", func() bool { return received.total.Load() >= goal })
		mails += pool[i%len(pool)].Swap(start(t, args...)).stop()
	}
	enough.Store(true)
	customers.Wait()

	q, err := queue.Open(db, queue.ReadOnly())
	check(t, err)
	defer q.Close()
	expect.Eventually(t, "every job has succeeded", func() bool {
		stats, err := q.Stats(t.Context())
		return err == nil && stats.Queues["mail"].Succeeded+stats.Queues["webhooks"].Succeeded >= 2*accepted.total.Load()
	})
	mails += pool[0].Load().stop() + pool[1].Load().stop()

	// No process was killed, so nothing even ran twice.
	equal(t, accepted.emails, received.emails)
	equal(t, int(accepted.total.Load()), mails)
	check(t, q.Verify(t.Context()))
	t.Log(mails, "signups")
}
