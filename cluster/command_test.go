//go:build unix

package cluster_test

import (
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func (r *rig) serve(env ...string) *child.Process {
	return startCommand(r.t, env, "--db", r.path("a.db"), "serve", "--listen", "127.0.0.1:0", "--nats", r.config.NATS, "--replicas", "1")
}

func (r *rig) expectServing(p *child.Process) {
	expect.Eventually(r.t, "it is serving", func() bool { return serving.MatchString(output(p)) })
}

func (r *rig) expectFailure(p *child.Process, says string) {
	r.t.Helper()
	expect.Equal(r.t, "the exit status", p.AwaitExit(), 1)
	expect.Contains(r.t, output(p), says)
	expect.Lacks(r.t, output(p), "sesame")
}

func TestServeFailsWhenItsStreamIsAltered(t *testing.T) {
	r := newRig(t)
	p := r.serve()
	r.expectServing(p)
	expect.Must(r.jetStream().Publish(r.ctx, r.stream().CachedInfo().Config.Subjects[0], []byte("not a batch")))
	r.expectFailure(p, "a batch was lost or altered")
}
