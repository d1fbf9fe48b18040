package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

const mib = 1 << 20

func accountLimits(limits string) func(*natsserver.Options) {
	return func(o *natsserver.Options) {
		expect.Must(0, o.ProcessConfigString("accounts { app { jetstream { "+limits+" }, users: [{user: app, password: app}] } }\nno_auth_user: app"))
	}
}

func serverLimit(bytes int64) func(*natsserver.Options) {
	return func(o *natsserver.Options) {
		o.JetStreamMaxStore = bytes
		o.JetStreamMaxMemory = mib
	}
}

// operator makes NATS trust one account with the given limits, and returns the key that issues its users.
func (r *rig) operator(limit func(*jwt.OperatorLimits)) nkeys.KeyPair {
	operator, system, account := expect.Must(nkeys.CreateOperator()), expect.Must(nkeys.CreateAccount()), expect.Must(nkeys.CreateAccount())
	resolver := &natsserver.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(expect.Must(key.PublicKey()))
		if key == account {
			limit(&claims.Limits)
		}
		expect.OK(r.t, resolver.Store(claims.Subject, expect.Must(claims.Encode(operator))))
	}
	r.restartNATS(func(o *natsserver.Options) {
		o.TrustedKeys = []string{expect.Must(operator.PublicKey())}
		o.AccountResolver = resolver
		o.SystemAccount = expect.Must(system.PublicKey())
	})
	return account
}

// credentials writes the file of a user with just the rights that the manual asks for.
func (r *rig) credentials(issuer nkeys.KeyPair) string {
	user := expect.Must(nkeys.CreateUser())
	claims := jwt.NewUserClaims(expect.Must(user.PublicKey()))
	claims.Pub.Allow.Add("rewindq.default.>", "_INBOX.>", "$JS.API.STREAM.*.rewindq-default", "$JS.API.DIRECT.GET.rewindq-default")
	claims.Sub.Allow.Add("rewindq.default.>", "_INBOX.>")
	return r.write("user.creds", expect.Must(jwt.FormatUserConfig(expect.Must(claims.Encode(issuer)), expect.Must(user.Seed()))))
}

func (r *rig) editStream(edit func(*jetstream.StreamConfig)) {
	config := r.stream().CachedInfo().Config
	edit(&config)
	expect.Must(r.jetStream().UpdateStream(r.ctx, config))
}

// forgetLimit makes the stream one that release 0.1.0 has created.
func forgetLimit(c *jetstream.StreamConfig) {
	c.MaxBytes = -1
	c.Discard = jetstream.DiscardOld
	delete(c.Metadata, "rewindq.limit")
}

// foundWithLimit leaves a stopped cluster whose max_bytes an operator has set.
func (r *rig) foundWithLimit(file string, maxBytes int64) {
	founder := r.join(file)
	r.settledMaxBytes()
	r.leave(founder)
	r.editStream(func(c *jetstream.StreamConfig) { c.MaxBytes = maxBytes })
}

func (r *rig) expectMaxBytes(want int64) {
	r.t.Helper()
	expect.Equal(r.t, "the stream's max_bytes", r.settledMaxBytes(), want)
}

func (r *rig) settledMaxBytes() int64 {
	js := r.jetStream()
	var info *jetstream.StreamInfo
	expect.Eventually(r.t, "the limit is settled", func() bool {
		info = streamInfo(js)
		return info != nil && info.Config.Metadata["rewindq.limit"] == "settled"
	})
	return info.Config.MaxBytes
}

// enqueueEach stores n jobs of the given size, one at a time.
func (r *rig) enqueueEach(q *queue.Queue, n, size int) {
	r.t.Helper()
	for range n {
		r.enqueue(q, 1, strings.Repeat("x", size))
	}
}

// fillAccount leaves not even room for an empty message.
func (r *rig) fillAccount() jetstream.Stream {
	js := r.jetStream()
	other := expect.Must(js.CreateStream(r.ctx, jetstream.StreamConfig{Name: "other"}))
	for size := mib / 2; size > 0; {
		if _, err := js.Publish(r.ctx, "other", make([]byte, size)); err != nil {
			expect.Says(r.t, err, "resource limits exceeded")
			size /= 2
		}
	}
	return other
}

func TestTooLittleRoomIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]func(*natsserver.Options){
		"in the account":  accountLimits("max_file: 1MB"),
		"on the server":   serverLimit(10 * mib),
		"for each stream": accountLimits("disk_max_stream_bytes: 8MB"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, limits)
			expect.Says(t, expect.ErrorOf(r.tryJoin("a.db")), "needs 32 MiB for each replica")
		})
	}
	t.Run("beside another stream", func(t *testing.T) {
		r := newRig(t, accountLimits("max_file: 32MB"))
		r.fillAccount()
		expect.Says(t, expect.ErrorOf(r.tryJoin("a.db")), "needs 32 MiB for each replica")
	})
	t.Run("for one more stream", func(t *testing.T) {
		r := newRig(t, accountLimits("max_streams: 1"))
		expect.Must(r.jetStream().CreateStream(r.ctx, jetstream.StreamConfig{Name: "other"}))
		expect.Says(t, expect.ErrorOf(r.tryJoin("a.db")), "raise its max_streams")
	})
}

func TestTheStreamTakesAShareOfLimitedRoom(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limits   func(*natsserver.Options)
		maxBytes int64
	}{
		"of an account":          {accountLimits("max_file: 300MB"), 128 * mib},
		"of a server":            {serverLimit(130 * mib), 64 * mib},
		"that is just enough":    {accountLimits("max_file: 32MB"), 32 * mib},
		"under a cap":            {accountLimits("disk_max_stream_bytes: 200MB"), 64 * mib},
		"where it must have one": {accountLimits("max_bytes_required: true"), 256 * mib},
		"and none of ample room": {serverLimit(512 * mib), -1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.limits)
			r.config.KeepBytes = mib // Then 512 MiB are ample.
			r.enqueue(r.join("a.db").Queue(), 1, "")
			r.expectMaxBytes(c.maxBytes)
		})
	}
}

func TestTheStreamFitsTheTierOfItsReplicas(t *testing.T) {
	r := newRig(t)
	useTier := func(name string) {
		account := r.operator(func(l *jwt.OperatorLimits) {
			l.JetStreamTieredLimits = jwt.JetStreamTieredLimits{name: {DiskStorage: 200 * mib, Streams: -1, MaxBytesRequired: true}}
		})
		r.config.Options = []nats.Option{nats.UserCredentials(r.credentials(account))}
	}
	useTier("R3")
	expect.Says(t, expect.ErrorOf(r.tryJoin("a.db")), "32 MiB in the tier R1")
	useTier("R1")
	r.enqueue(r.join("a.db").Queue(), 1, "")
	r.expectMaxBytes(64 * mib)
}

// Past its max_file_store, a NATS cluster elects no leader, and so could not be trimmed any more.
func TestANATSClusterIsKeptWithinItsStorage(t *testing.T) {
	r := newRigOf(t, 3, serverLimit(33*mib))
	a := r.join("a.db")
	r.expectMaxBytes(32 * mib)
	for range 36 {
		r.enqueueDespiteElections(a.Queue(), 2, strings.Repeat("x", 500<<10))
	}
}

func (r *rig) enqueueDespiteElections(q *queue.Queue, n int, payload string) {
	r.t.Helper()
	expect.Eventually(r.t, "jobs are stored", func() bool {
		err := r.tryEnqueue(q, n, payload)
		if !errors.Is(err, queue.ErrUnavailable) {
			expect.OK(r.t, err)
		}
		return err == nil
	})
}

func TestAFullStreamIsTrimmed(t *testing.T) {
	t.Parallel()
	for name, others := range map[string]func(*rig){
		"for a lone server": func(*rig) {},
		"beside a follower": func(r *rig) { r.join("b.db") },
		"though a server stores nothing": func(r *rig) {
			lag := r.stuckServer()
			ctx, cancel := context.WithCancel(r.ctx)
			var beats sync.WaitGroup
			beats.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(probeEvery) {
					lag()
				}
			})
			r.t.Cleanup(beats.Wait)
			r.t.Cleanup(cancel)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.foundWithLimit("a.db", mib)
			a := r.join("a.db")
			others(r)
			var producers sync.WaitGroup
			for range 10 { // Together they send more than the stream holds.
				producers.Go(func() { r.enqueueEach(a.Queue(), 1, 200<<10) })
			}
			producers.Wait()
			expect.Equal(t, "jobs", r.total(r.join("late.db").Queue()), 10)
			r.expectMaxBytes(mib)
		})
	}
}

func TestAStreamThatIsFullFromBeforeIsTrimmed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		limits func(*natsserver.Options)
		fill   func(*rig, *cluster.Member)
	}{
		"of jobs":                {accountLimits("max_file: 1MB"), func(r *rig, a *cluster.Member) { r.enqueueEach(a.Queue(), 15, 100<<10) }},
		"of an unfinished batch": {accountLimits("max_file: 512KB"), func(r *rig, a *cluster.Member) { expect.OK(r.t, a.StorePart(make([]byte, 600<<10))) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, accountLimits("max_file: 1GB"))
			a := r.join("a.db")
			r.enqueue(a.Queue(), 1, "")
			c.fill(r, a)
			expect.OK(t, a.Queue().Close())
			r.editStream(forgetLimit)
			r.restartNATS(c.limits)

			a = r.join("a.db")
			before := r.total(a.Queue())
			r.enqueueEach(a.Queue(), 30, 50<<10)
			b := r.join("b.db")
			expect.Equal(t, "jobs", r.total(b.Queue()), before+30)
			r.leave(a, b)
			expectSameEvents(t, r.path("a.db"), r.path("b.db"))
		})
	}
}

func TestAnotherStreamFillsTheAccount(t *testing.T) {
	r := newRig(t, accountLimits("max_file: 33MB"))
	a := r.join("a.db")
	r.enqueueEach(a.Queue(), 5, 100<<10)
	other := r.fillAccount()
	r.enqueueEach(a.Queue(), 30, 20<<10)
	expect.Fails(t, r.tryEnqueue(a.Queue(), 2, strings.Repeat("x", 400<<10)), queue.ErrUnavailable, "free storage in NATS")

	r.leave(a)
	r.restartNATS(accountLimits("max_file: 16MB"))
	joined := make(chan error, 1)
	go func() { joined <- expect.ErrorOf(r.tryJoin("a.db")) }()
	expect.Eventually(t, "it says why it waits", func() bool { return strings.Contains(r.log.String(), "no server can lead until NATS has room") })
	expect.OK(t, r.jetStream().DeleteStream(r.ctx, other.CachedInfo().Config.Name))
	expect.OK(t, <-joined)
	expect.Equal(t, "jobs", r.total(r.join("b.db").Queue()), 35)
}

func TestABatchLargerThanTheStreamIsRefused(t *testing.T) {
	r := newRig(t)
	r.foundWithLimit("a.db", mib)
	a, b := r.join("a.db"), r.join("b.db")
	for _, q := range []*queue.Queue{a.Queue(), b.Queue(), r.client(b)} {
		expect.Fails(t, r.tryEnqueue(q, 3, strings.Repeat("x", 400<<10)), queue.ErrInvalid, fmt.Sprint("which holds ", mib))
		r.enqueue(q, 1, strings.Repeat("x", 100<<10))
	}
	expect.Equal(t, "jobs", r.total(b.Queue()), 3)
}

func TestANewServerJoinsAStreamThatWasTrimmedToNothing(t *testing.T) {
	r := newRig(t)
	r.enqueue(r.join("a.db").Queue(), 1, "")
	expect.OK(t, r.stream().Purge(r.ctx))
	expect.Equal(t, "jobs", r.total(r.join("b.db").Queue()), 1)
	expect.Equal(t, "it kept trying for the lead", strings.Contains(r.log.String(), "wrong last sequence"), false)
}
