package wire_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
)

func (s *stranger) exchange(turn int, rest string) reply {
	s.t.Helper()
	return s.call("exchange", fmt.Sprintf(`{"worker":{"id":"w1","name":"python","tasks":["greet"]},"turn":%d,%s}`, turn, rest))
}

// withClaim starts from job 1, running under claim 3.
func withClaim(t *testing.T, do doFunc) *stranger {
	t.Helper()
	s := newStranger(t, do)
	s.call("enqueue", `{"jobs":[{"task":"greet","payload":{"name":"Ada"}}]}`).has(`{"ids":[1]}`)
	s.exchange(1, `"free":1`).has(`{"claims":[{"claim":3,"job":1,"task":"greet","payload":{"name":"Ada"},"attempt":1,"max_attempts":3}]}`)
	return s
}

func TestAWorkersWholeLife(t *testing.T) {
	s := withClaim(t, realQueue(t))
	s.call("workers", "").has(`{"workers":[{"id":"w1","name":"python","tasks":["greet"],"running":[{"id":1,"attempt":1}]}]}`)
	note := `"holding":[3],"notes":[{"claim":3,"number":1,"note":"log","text":"hello"}]`
	s.exchange(2, note).has(`{"claims":[]}`)
	s.exchange(3, note).has(`{"claims":[]}`)

	s.exchange(4, `"free":1,"reports":[{"claim":3,"outcome":"failed","error":"no luck","wait_seconds":0}]`).
		has(`{"claims":[{"claim":7,"job":1,"attempt":2}]}`)
	success := `"reports":[{"claim":7,"outcome":"succeeded","result":[1,2]}]`
	s.exchange(5, success).has(`{"claims":[],"refused":null}`)
	s.exchange(6, success).has(`{"claims":[],"refused":null}`)
	s.exchange(7, `"reports":[{"claim":7,"outcome":"failed"}]`).has(`{"refused":[7]}`)

	s.exchange(8, `"leaving":true`).has(`{"claims":[]}`)
	s.call("workers", "").has(`{"workers":[]}`)
	s.exchange(9, `"free":1`).fails(http.StatusBadRequest, "invalid", "needs a new id")
	s.call("get", `{"id":1}`).has(`{"state":"succeeded","attempts":2,"last_error":"no luck","result":[1,2]}`)
	s.call("history", `{"id":1}`).has(`{"events":[{"kind":"enqueued"},{"kind":"claimed","worker":"python"},{"kind":"noted","text":"hello"},
		{"kind":"failed","cause":"error"},{"kind":"retried"},{"kind":"claimed"},{"kind":"succeeded"}]}`)
}

func TestAClaimThatIsNotHeldComesAgainOrIsGivenBack(t *testing.T) {
	s := withClaim(t, realQueue(t))
	s.exchange(2, `"free":1`).has(`{"claims":[{"claim":3,"attempt":1}]}`)
	s.exchange(3, `"free":0`).has(`{"claims":[]}`)
	s.call("get", `{"id":1}`).has(`{"state":"queued","attempts":0}`)
}

func TestAnOvertakenExchangeHasNoEffect(t *testing.T) {
	s := withClaim(t, realQueue(t))
	s.exchange(3, `"holding":[3]`).has(`{}`)
	s.exchange(2, `"free":0`).fails(http.StatusBadRequest, "invalid", "turn 2")
	s.exchange(4, `"holding":[3],"leaving":true`).fails(http.StatusBadRequest, "invalid", "holds claims")
	s.call("get", `{"id":1}`).has(`{"state":"running"}`)
}

func TestACancelledJobStaysWithItsWorkerUntilThatReports(t *testing.T) {
	s := withClaim(t, realQueue(t))
	s.call("cancel", `{"id":1}`).has(`{}`)
	s.exchange(2, `"holding":[3],"wait_seconds":4`).has(`{"cancelled":[3]}`)
	s.call("retry", `{"id":1}`).has(`{}`)
	s.exchange(3, `"stopping":[3],"free":1`).has(`{"claims":[],"cancelled":null}`)
	s.exchange(4, `"reports":[{"claim":3,"outcome":"succeeded"}],"free":1`).has(`{"claims":[{"job":1,"attempt":2}],"refused":[3]}`)
}

func TestASilentWorkerLosesItsClaimsAndMayComeBack(t *testing.T) {
	s := withClaim(t, realQueue(t, func(c *backend.Config) { c.Lease = 100 * time.Millisecond }))
	for begun := time.Now(); strings.Contains(s.call("get", `{"id":1}`).body, `"state":"running"`); time.Sleep(10 * time.Millisecond) {
		if time.Since(begun) > time.Minute {
			t.Fatal("the lease never ended")
		}
	}
	s.call("get", `{"id":1}`).has(`{"state":"retrying"}`).mentions("lease")
	s.exchange(2, `"holding":[3]`).has(`{"ended":[3]}`)
	s.exchange(3, `"reports":[{"claim":3,"outcome":"succeeded"}],"free":1`).has(`{"refused":[3],"claims":[{"job":1,"attempt":2}]}`)
}

func TestAWaitingExchangeGetsAJobWhenItFallsDue(t *testing.T) {
	s := newStranger(t, realQueue(t))
	s.exchange(1, `"free":1,"wait_seconds":0.05`).has(`{"claims":[]}`)
	s.call("enqueue", `{"jobs":[{"task":"greet","delay_seconds":0.1}]}`).has(`{"ids":[1]}`)
	s.exchange(2, `"free":1,"wait_seconds":4`).has(`{"claims":[{"job":1}]}`)
}
