//go:build unix

package cluster_test

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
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

func TestServeLogsInOverTLSAsNATSToolsDo(t *testing.T) {
	r := newRig(t)
	certified := httptest.NewTLSServer(nil) // Only for its certificate.
	certified.Close()
	ok(t, os.WriteFile(r.path("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))
	user := must(nkeys.CreateUser())
	ok(t, os.WriteFile(r.path("user.nk"), must(user.Seed()), 0o600))
	r.stopNATS()
	r.stopNATS = must(r.node.Start(func(o *natsserver.Options) {
		o.TLSConfig, o.TLSTimeout = certified.TLS, 10
		o.Users = []*natsserver.User{{Username: "queue", Password: "open-sesame"}}
		o.Nkeys = []*natsserver.NkeyUser{{Nkey: must(user.PublicKey())}}
	}))
	trust := "NATS_CA=" + r.path("ca.pem")
	r.expectFailure(r.serve("NATS_USER=queue", "NATS_PASSWORD=open-sesame"), "certificate")
	r.expectFailure(r.serve(trust, "NATS_USER=queue", "NATS_PASSWORD=shut-sesame"), "Authorization Violation")
	for _, login := range [][]string{{"NATS_USER=queue", "NATS_PASSWORD=open-sesame"}, {"NATS_NKEY=" + r.path("user.nk")}} {
		p := r.serve(append(login, trust)...)
		r.expectServing(p)
		ok(t, p.Process.Signal(os.Interrupt))
		ok(t, p.Wait())
	}
}

func TestServeFailsWhenItsStreamIsAltered(t *testing.T) {
	r := newRig(t)
	p := r.serve()
	r.expectServing(p)
	must(r.jetStream().Publish(r.ctx, r.stream().CachedInfo().Config.Subjects[0], []byte("not a batch")))
	r.expectFailure(p, "a batch was lost or altered")
}
