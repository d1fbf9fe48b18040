//go:build unix

package cluster_test

import (
	"os/exec"
	"strings"
	"testing"
)

func (r *rig) serve(env ...string) *process {
	command := exec.Command(program(), "--db", r.path("a.db"), "serve", "--listen", "127.0.0.1:0", "--nats", r.config.NATS, "--replicas", "1")
	return start(r.t, command, append(env, "REWINDQ_TOKEN="+token)...)
}

func (r *rig) expectServing(p *process) {
	eventually(r.t, "it is serving", func() bool { return serving.MatchString(p.output.String()) })
}

func (r *rig) expectFailure(p *process, says string) {
	r.t.Helper()
	fails(r.t, p.Wait(), nil, "exit status 1")
	if said := p.output.String(); !strings.Contains(said, says) || strings.Contains(said, "sesame") {
		r.t.Errorf("it said %q, want %q and no password", said, says)
	}
}

func TestServeFailsWhenItsStreamIsAltered(t *testing.T) {
	r := newRig(t)
	p := r.serve()
	r.expectServing(p)
	must(r.jetStream().Publish(r.ctx, r.stream().CachedInfo().Config.Subjects[0], []byte("not a batch")))
	r.expectFailure(p, "a batch was lost or altered")
}
