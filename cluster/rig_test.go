package cluster_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

var quiet = queue.WithLogger(nil)

// A rig is NATS, and servers of a cluster in this process.
type rig struct {
	t        *testing.T
	ctx      context.Context
	dir      string
	nodes    []localnats.Node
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

// newRig starts one NATS server.
func newRig(t *testing.T, adjust ...func(*natsserver.Options)) *rig { return newRigOf(t, 1, adjust...) }

func newRigOf(t *testing.T, natsServers int, adjust ...func(*natsserver.Options)) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir()}
	var cancel func()
	r.ctx, cancel = context.WithTimeout(context.Background(), expect.HangAfter)
	r.nodes = expect.Must(localnats.Plan(r.dir, natsServers))
	for i := range r.nodes {
		r.nodes[i].NoSync = true
	}
	r.config = cluster.Config{NATS: localnats.URLs(r.nodes...), Replicas: natsServers}
	r.startNATS(adjust...)
	t.Cleanup(func() {
		cancel()
		r.stopNATS()
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

func (r *rig) startNATS(adjust ...func(*natsserver.Options)) {
	r.stopNATS = expect.Must(localnats.StartAll(r.nodes, adjust...))
}

func (r *rig) restartNATS(adjust func(*natsserver.Options)) {
	r.stopNATS()
	r.startNATS(adjust)
}

func (r *rig) write(file string, content []byte) string {
	expect.OK(r.t, os.WriteFile(r.path(file), content, 0o600))
	return r.path(file)
}

func (r *rig) path(file string) string { return filepath.Join(r.dir, file) }

func (r *rig) tryJoin(file string, options ...queue.OpenOption) (*cluster.Member, error) {
	logger := queue.WithLogger(slog.New(slog.NewTextHandler(&r.log, nil)).With("file", file))
	m, err := cluster.Join(r.ctx, r.path(file), r.config, append(options, logger)...)
	if err == nil {
		r.t.Cleanup(func() { expect.OK(r.t, m.Queue().Close()) })
	}
	return m, err
}

func (r *rig) join(file string, options ...queue.OpenOption) *cluster.Member {
	r.t.Helper()
	m, err := r.tryJoin(file, options...)
	expect.OK(r.t, err)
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
	expect.OK(r.t, err)
	return jobs
}

func (r *rig) tryEnqueue(q *queue.Queue, n int, payload string) error {
	return expect.ErrorOf(queue.NewTask[string]("task").EnqueueMany(r.ctx, q, slices.Repeat([]string{payload}, n)))
}

func (r *rig) total(q *queue.Queue) int64 {
	r.t.Helper()
	stats, err := q.Stats(r.ctx)
	expect.OK(r.t, err)
	return stats.Total()
}

func (r *rig) jetStream() jetstream.JetStream {
	return connectJetStream(r.t, r.config.NATS, r.config.Options...)
}

func (r *rig) stream() jetstream.Stream {
	return expect.Must(r.jetStream().Stream(r.ctx, "rewindq-default"))
}

// stuckServer returns a function that sends the heartbeat of a server which stores nothing.
func (r *rig) stuckServer() (beat func()) {
	conn := r.jetStream().Conn()
	subject := strings.TrimSuffix(r.stream().CachedInfo().Config.Subjects[0], "log") + "beat"
	return func() { expect.Must(0, conn.Publish(subject, []byte(`{"server":"stuck"}`))) }
}

// copied reports whether the server of the file has copied history from the leader.
func (r *rig) copied(file string) bool {
	return strings.Contains(r.log.String(), `from its leader" file=`+file)
}

// leave closes the servers in turn, once each has taken the lead and so holds everything.
func (r *rig) leave(members ...*cluster.Member) {
	r.t.Helper()
	for len(members) > 0 {
		var i int
		expect.Eventually(r.t, "a server leads", func() bool {
			i = slices.IndexFunc(members, (*cluster.Member).Leads)
			return i >= 0
		})
		expect.OK(r.t, errors.Join(members[i].Err(), members[i].Queue().Close()))
		members = slices.Delete(members, i, i+1)
	}
}

// expectSameEvents also verifies each of the closed files.
func expectSameEvents(t *testing.T, paths ...string) {
	t.Helper()
	var first codec.Run
	for i, path := range paths {
		q, err := queue.Open(path, queue.ReadOnly(), quiet)
		expect.OK(t, err)
		var all codec.Run
		for event, err := range q.Events(context.Background(), 0, queue.Kept()) {
			expect.OK(t, err)
			all = append(all, archive.RunOf(&event)...)
		}
		expect.OK(t, testqueue.VerifyAndClose(q))
		if i == 0 {
			first = all
		}
		if len(all) == 0 || !bytes.Equal(all, first) {
			t.Errorf("the %d bytes of events in %s are not the %d in %s", len(all), path, len(first), paths[0])
		}
	}
}
