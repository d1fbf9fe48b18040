package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestEveryServerAnswersAndKeepsEverything(t *testing.T) {
	r := newRig(t)
	a, b := r.join("a.db"), r.join("b.db")
	expect.Equal(t, "the founder leads", a.Leads() && !b.Leads(), true)
	r.enqueue(a.Queue(), 1, "through the leader")
	expect.Equal(t, "the next id", r.enqueue(b.Queue(), 1, "through a follower")[0].ID, 2)
	expect.Fails(t, b.Queue().Retry(r.ctx, 7), queue.ErrNotFound, "job 7")

	large := strings.Repeat("x", 400<<10)
	r.enqueue(b.Queue(), 10, large) // It takes several messages.
	expect.Equal(t, "a large payload", string(expect.Must(b.Queue().Get(r.ctx, 12)).Payload) == `"`+large+`"`, true)

	guest := expect.Must(queue.Open(r.path("b.db"), quiet))
	expect.Equal(t, "the id of a local guest's job", r.enqueue(guest, 1, "through a guest")[0].ID, 13)
	w := worker.New(guest)
	worker.Handle(w, queue.NewTask[string]("task"), func(context.Context, *worker.Job[string]) error { return nil })
	expect.Fails(t, w.Drain(r.ctx), queue.ErrInvalid, "must open the servers' URLs")
	expect.OK(t, guest.Close())

	r.leave(a, b)
	expectSameEvents(t, r.path("a.db"), r.path("b.db"))
}

func TestAFollowerLeavesWithAllThatWasAcknowledged(t *testing.T) {
	r := newRig(t)
	a, b := r.join("a.db"), r.join("b.db")
	r.enqueue(a.Queue(), 1, "")
	expect.OK(t, errors.Join(b.Queue().Close(), a.Queue().Close()))
	expectSameEvents(t, r.path("a.db"), r.path("b.db"))
}

func TestClustersShareOneNATSByName(t *testing.T) {
	r := newRig(t)
	r.config.Name = "mail"
	mail := r.join("mail.db")
	r.config.Name = "images"
	images := r.join("images.db")
	r.enqueue(mail.Queue(), 2, "")
	r.enqueue(images.Queue(), 3, "")
	expect.Equal(t, "jobs of mail", r.total(mail.Queue()), 2)
	expect.Equal(t, "jobs of images", r.total(images.Queue()), 3)
	r.leave(mail)
	expect.Says(t, expect.ErrorOf(r.tryJoin("mail.db")), `belongs to the cluster "mail"`)
}

func TestAFailedLocalCommitIsNeitherLostNorDoubled(t *testing.T) {
	r := newRig(t)
	var full atomic.Bool
	a := r.join("a.db", func(c *backend.Config) {
		c.Intercept = intercept.Commits(func(commit func() error) error {
			if full.Swap(false) {
				return errors.New("the disk is full")
			}
			return commit()
		})
	})
	full.Store(true)
	expect.Equal(t, "the id", r.enqueue(a.Queue(), 1, "")[0].ID, 1)
	expect.Equal(t, "jobs", r.total(a.Queue()), 1)
	expect.Equal(t, "the fault was reported", strings.Contains(r.log.String(), "the disk is full"), true)
	expect.OK(t, a.Queue().Verify(r.ctx))
}

func TestAServerWaitsForNATS(t *testing.T) {
	r := newRig(t)
	r.stopNATS()
	joined := make(chan error)
	go func() { joined <- expect.ErrorOf(r.tryJoin("a.db")) }()
	expect.Eventually(t, "it says so", func() bool { return strings.Contains(r.log.String(), "waiting for NATS") })
	r.startNATS()
	expect.OK(t, <-joined)
}

func TestWhatNoWaitingWouldMendIsRefused(t *testing.T) {
	r := newRig(t)
	url := r.config.NATS
	for says, config := range map[string]cluster.Config{
		"--replicas 1":     {NATS: url},
		"1 to 5 replicas":  {NATS: url, Replicas: 6},
		"cluster's name":   {NATS: url, Name: "a.b"},
		"a NATS URL looks": {NATS: "nats://user:sec%ret@127.0.0.1:1"},
	} {
		r.config = config
		err := expect.ErrorOf(r.tryJoin("a.db"))
		expect.Says(t, err, says)
		expect.Equal(t, "the password is shown", err != nil && strings.Contains(err.Error(), "sec%"), false)
	}
	r.config = cluster.Config{NATS: url, Replicas: 1}
	r.join("a.db")
	expect.Says(t, expect.ErrorOf(r.tryJoin("a.db")), "a file of its own")
	r.config.Replicas = 0
	expect.Says(t, expect.ErrorOf(r.tryJoin("b.db")), "1 of the 3 replicas")
}

func TestCredentials(t *testing.T) {
	r := newRig(t, func(o *natsserver.Options) { o.Username, o.Password = "queue", "open-sesame" })
	url := r.config.NATS
	r.config.NATS = strings.Replace(url, "//", "//queue:guessed@", 1)
	err := expect.ErrorOf(r.tryJoin("a.db"))
	expect.Says(t, err, "check the credentials")
	expect.Equal(t, "the password is shown", strings.Contains(fmt.Sprint(err, r.log.String()), "guessed"), false)
	r.config.NATS = strings.Replace(url, "//", "//queue:open-sesame@", 1)
	r.join("a.db")
	r.config.NATS, r.config.Options = url, []nats.Option{nats.UserInfo("queue", "open-sesame")}
	r.enqueue(r.join("b.db").Queue(), 1, "")
}
