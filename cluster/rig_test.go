package cluster_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/queue"
)

// hangAfter only turns a hang into a failure.
const hangAfter = 90 * time.Second

var quiet = queue.WithLogger(nil)

// A rig is one NATS server, and servers of a cluster in this process.
type rig struct {
	t        *testing.T
	ctx      context.Context
	dir      string
	node     localnats.Node
	stopNATS func()
	config   cluster.Config
	log      transcript
}

// A transcript collects what several goroutines write.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir()}
	var cancel func()
	r.ctx, cancel = context.WithTimeout(context.Background(), hangAfter)
	r.node = must(localnats.Plan(r.dir, 1))[0]
	r.config = cluster.Config{NATS: localnats.URLs(r.node), Replicas: 1}
	r.startNATS()
	t.Cleanup(func() {
		cancel()
		if r.stopNATS(); t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

func (r *rig) startNATS() { r.stopNATS = must(r.node.Start()) }

func (r *rig) path(file string) string { return filepath.Join(r.dir, file) }

func (r *rig) tryJoin(file string, options ...queue.OpenOption) (*cluster.Member, error) {
	logger := queue.WithLogger(slog.New(slog.NewTextHandler(&r.log, nil)).With("file", file))
	m, err := cluster.Join(r.ctx, r.path(file), r.config, append(options, logger)...)
	if err == nil {
		r.t.Cleanup(func() { ok(r.t, m.Queue().Close()) })
	}
	return m, err
}

func (r *rig) join(file string, options ...queue.OpenOption) *cluster.Member {
	r.t.Helper()
	m, err := r.tryJoin(file, options...)
	ok(r.t, err)
	return m
}

// stops returns why a server stops, whether it does so before it has joined or after.
func (r *rig) stops(m *cluster.Member, err error) error {
	if err != nil {
		return err
	}
	select {
	case <-m.Done():
		return m.Err()
	case <-r.ctx.Done():
		return nil
	}
}

func (r *rig) enqueue(q *queue.Queue, n int, payload string) []queue.Job {
	r.t.Helper()
	jobs, err := queue.NewTask[string]("task").EnqueueMany(r.ctx, q, slices.Repeat([]string{payload}, n))
	ok(r.t, err)
	return jobs
}

func (r *rig) total(q *queue.Queue) int64 {
	r.t.Helper()
	stats, err := q.Stats(r.ctx)
	ok(r.t, err)
	return stats.Total()
}

func (r *rig) jetStream() jetstream.JetStream {
	conn := must(nats.Connect(r.config.NATS))
	r.t.Cleanup(conn.Close)
	return must(jetstream.New(conn))
}

func (r *rig) stream() jetstream.Stream { return must(r.jetStream().Stream(r.ctx, "rewindq-default")) }

// leave closes the servers in turn, once each has taken the lead and so holds everything.
func (r *rig) leave(members ...*cluster.Member) {
	r.t.Helper()
	for len(members) > 0 {
		leads := func() int { return slices.IndexFunc(members, (*cluster.Member).Leads) }
		eventually(r.t, "a server leads", func() bool { return leads() >= 0 })
		i := leads()
		ok(r.t, errors.Join(members[i].Err(), members[i].Queue().Close()))
		members = slices.Delete(members, i, i+1)
	}
}

// expectSameEvents also verifies each of the closed files.
func expectSameEvents(t *testing.T, paths ...string) {
	t.Helper()
	var first eventlog.Run
	for i, path := range paths {
		q, err := queue.Open(path, queue.ReadOnly(), quiet)
		ok(t, err)
		var all eventlog.Run
		for event, err := range q.Events(context.Background(), 0, queue.Kept()) {
			ok(t, err)
			all = append(all, event.Run()...)
		}
		if ok(t, errors.Join(q.Verify(context.Background()), q.Close())); i == 0 {
			first = all
		}
		if len(all) == 0 || !bytes.Equal(all, first) {
			t.Errorf("the %d bytes of events in %s are not the %d in %s", len(all), path, len(first), paths[0])
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > hangAfter {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// must is for the steps that set a test up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// fails expects any error that says so if want is nil.
func fails(t *testing.T, err, want error, says string) {
	t.Helper()
	if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %v with %q", err, want, says)
	}
}

func errorOf[T any](_ T, err error) error { return err }
