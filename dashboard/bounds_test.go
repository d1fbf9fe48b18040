package dashboard_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func (p page) isSmall() page {
	p.t.Helper()
	if len(p.html) > 200<<10 {
		p.t.Errorf("%s has %d bytes", p.url, len(p.html))
	}
	return p
}

func (r *rig) enqueueInQueues(n int) {
	r.enqueueMany(n, func(i int) queue.Request {
		return queue.Request{Task: "mail", Options: []queue.Option{queue.InQueue(fmt.Sprintf("tenant-%04d", i))}}
	})
}

func TestAThousandQueues(t *testing.T) {
	r := newRig(t)
	r.enqueueInQueues(1000)
	r.MustEnqueue("mail", "a", queue.InQueue("tenant-0777"))
	r.get("").isSmall().says("The busiest of 1,000", "tenant-0777")
	r.get("jobs").isSmall()
	first := r.get("queues").isSmall().says("tenant-0099", "900 more")
	r.get(first.first(nextPage)).says("tenant-0100").omits("tenant-0099")
	r.get("queues?search=T-0999").says("tenant-0999").omits("tenant-0998")
}

func TestLargePayloads(t *testing.T) {
	r := newRig(t)
	long := strings.Repeat("é", 200<<10)
	deep := strings.Repeat("[", 150) + strings.Repeat("1,", 5000) + "1" + strings.Repeat("]", 150)
	r.MustEnqueue("mail", long)
	r.enqueueMany(1, func(int) queue.Request { return queue.Request{Task: "mail", Payload: json.RawMessage(deep)} })
	r.get("jobs").isSmall().omits("\uFFFD")
	r.get("job?id=1").isSmall().says("é…", "400 KiB")
	r.get("job?id=2").isSmall()
	expect.Equal(t, "the whole payload", r.get("payload?id=1").html, `"`+long+`"`)
}

func TestALongHistoryIsPaged(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a", queue.MaxAttempts(80), queue.Backoff(0, 0))
	r.work("mail", func(context.Context, *testqueue.Job) error { return errors.New("refused") })
	latest := r.get("job?id=1").isSmall().says("Attempt 80 failed", "41 earlier events").omits("Attempt 1<")
	r.get(latest.first(`rel="prev" href="([^"]*)"`)).says("Enqueued", "Attempt 1 failed", "Latest events").omits("<b>Attempt 80")
}

func TestASlowScanOffersToGoOn(t *testing.T) {
	r := newRig(t, dashboard.Patience(0))
	r.MustEnqueue("mail", "needle")
	r.work("mail", die("refused"))
	r.MustEnqueue("mail", "hay", queue.After(1))
	r.get(r.get("jobs?search=needle").says("more may match").omits("No jobs").first(goOn)).lists("1")
	r.get(r.get("errors").says("too long").first(goOn)).says("refused")
	r.get(r.get("job?id=1").says("Attempt 1", "Search for children").first(goOn)).lists("2")
	r.get(r.get("confirm?action=retry&search=needle").omits(`id="confirm"`).first(goOn)).says("Retry 1 job?")
	r.get("confirm?action=retry").says("Retry 1 job?")
	r.get("confirm?action=cancel").says("Cancel 1 job?")
}
