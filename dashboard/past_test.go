package dashboard_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

const (
	earlier = `href="([^"]*)" title="One change earlier"`
	later   = `href="([^"]*)" title="One change later"`
)

func TestViewsShowThePast(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	moments := []string{"1", time.Now().UTC().Format(time.RFC3339Nano)}
	time.Sleep(20 * time.Millisecond) // Longer than a tick of any system's clock.
	r.work("mail", succeed)
	r.MustEnqueue("mail", "b")
	expect.OK(t, r.Pause(t.Context(), "default"))
	for _, at := range moments {
		for _, p := range []page{
			r.get("?at="+at).says("queued 1", "succeeded 0"),
			r.get("jobs?state=queued&at=" + at).lists("1"),
			r.get("queues?at=" + at).omits("paused"),
			r.get("job?id=1&at="+at).says("job 1 queued").omits("Attempt 1", "all done"),
			r.get("errors?at=" + at),
		} {
			p.says("Viewing the past", "actions are off").omits(`method="post"`, "confirm?", `data-live="true"`)
		}
		r.send(http.MethodGet, "job?id=2&at="+at, nil, http.StatusNotFound).says("did not exist yet")
	}
	r.get(r.get("jobs?at=1").first(`class="id"><a href="([^"]*)"`)).says("job 1 queued")
	r.get("jobs?at=2020-01-02T15:04").says("There were no jobs")
}

func TestStepsPassOverWholeCommands(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	time.Sleep(20 * time.Millisecond)
	r.enqueueMany(3, func(int) queue.Request { return queue.Request{Task: "mail"} })
	before := r.get(r.get("jobs").first(earlier)).lists("1")
	r.get(before.first(later)).lists("4 3 2 1")
}

func TestTheSliderStartsAtTheHorizon(t *testing.T) {
	r := newRig(t)
	r.MustEnqueue("mail", "a")
	r.work("mail", succeed)
	time.Sleep(20 * time.Millisecond)
	_, err := r.Prune(t.Context(), queue.PruneOptions{OlderThan: time.Millisecond})
	expect.OK(t, err)
	r.MustEnqueue("mail", "b")
	millis, err := strconv.ParseInt(r.get("").says("pruned before").first(`type="range"[^>]* min="(\d+)"`), 10, 64)
	expect.OK(t, err)
	r.get("?at=" + time.UnixMilli(millis).UTC().Format(time.RFC3339Nano)).says("Viewing the past")
	r.send(http.MethodGet, "?at=2020-01-02T15:04", nil, http.StatusGone).says("was pruned", "Back to now")
}
