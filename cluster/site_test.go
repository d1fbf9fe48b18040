//go:build unix

package cluster_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/localnats"
)

const token = "one-for-all"

var program = sync.OnceValue(func() string {
	// The cache of test results knows only the files that the test itself looked at.
	must(0, filepath.WalkDir("../cmd", func(_ string, _ fs.DirEntry, err error) error { return err }))
	path := filepath.Join(programFolder, "rewindq")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "../cmd/rewindq").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build the command: %v\n%s", err, output))
	}
	return path
})

// A site is three NATS servers and three rewindq servers, each a process.
type site struct {
	t       *testing.T
	nodes   []localnats.Node
	nats    map[string]*process // by name
	servers []*server
	js      jetstream.JetStream // reaches NATS through no proxy
}

type process struct {
	*exec.Cmd
	output *transcript
}

// A server reaches NATS through proxies of its own.
type server struct {
	*process
	path, address string
	network       *network
	nats          string
}

func start(t *testing.T, cmd *exec.Cmd, env ...string) *process {
	p := &process{cmd, &transcript{}}
	cmd.Stdout, cmd.Stderr, cmd.Env = p.output, p.output, slices.Concat(env, []string{"GORACE=atexit_sleep_ms=0"})
	must(cmd.StdinPipe())
	ok(t, cmd.Start())
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%v:\n%s", cmd.Args, p.output)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended already.
	_ = p.Wait()
}

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	s := &site{t: t, nodes: must(localnats.Plan(dir, 3)), nats: map[string]*process{}}
	for _, node := range s.nodes {
		s.startNATS(node)
	}
	for i := range 3 {
		srv := &server{path: filepath.Join(dir, fmt.Sprint(i, ".db")), address: fmt.Sprint("127.0.0.1:", must(localnats.ReservePort())), network: &network{}}
		var urls []string
		for _, node := range s.nodes {
			urls = append(urls, srv.network.proxy(t, fmt.Sprint("127.0.0.1:", node.Port)))
		}
		srv.nats = strings.Join(urls, ",")
		s.servers = append(s.servers, srv)
		s.start(srv)
	}
	for _, srv := range s.servers {
		s.awaitServing(srv)
	}
	s.js = connectJetStream(t, localnats.URLs(s.nodes...))
	return s
}

func (s *site) startNATS(node localnats.Node) {
	node.NoSync = *roundsFlag == 1 // The long run has the timing of a real site.
	s.nats[node.Name] = start(s.t, exec.Command(os.Args[0]), nodeVariable+"="+string(must(json.Marshal(node))))
}

func (s *site) start(srv *server) {
	srv.process = start(s.t, exec.Command(program(), "--db", srv.path, "serve", "--listen", srv.address, "--nats", srv.nats), "REWINDQ_TOKEN="+token)
}

var serving = regexp.MustCompile(`Serving .* on http://\S+\n`)

func (s *site) awaitServing(srv *server) {
	eventually(s.t, "a server is serving", func() bool { return serving.MatchString(srv.output.String()) })
}

func (srv *server) termsBegun() int { return strings.Count(srv.output.String(), "now leads") }
func (srv *server) termsEnded() int { return strings.Count(srv.output.String(), "no longer leads") }

func (srv *server) leads() bool {
	return srv.ProcessState == nil && srv.termsBegun() > srv.termsEnded()
}

func (s *site) leader() (leader *server) {
	eventually(s.t, "a server leads", func() bool {
		for _, srv := range s.servers {
			if srv.leads() {
				leader = srv
			}
		}
		return leader != nil
	})
	return leader
}

// natsLeader is the node whose loss stops the stream until NATS has elected another.
func (s *site) natsLeader() localnats.Node {
	var name string
	eventually(s.t, "NATS has a leader", func() bool {
		name = streamLeader(s.js)
		return name != ""
	})
	return s.nodes[slices.IndexFunc(s.nodes, func(n localnats.Node) bool { return n.Name == name })]
}

// urls lists the servers from the one at the given place on.
func (s *site) urls(first int) string {
	var urls []string
	for i := range s.servers {
		urls = append(urls, "http://"+s.servers[(first+i)%len(s.servers)].address)
	}
	return strings.Join(urls, ",")
}

// stop ends the servers in turn, once each has taken the lead and so holds everything.
func (s *site) stop() (paths []string) {
	for range s.servers {
		srv := s.leader()
		ok(s.t, srv.Process.Signal(syscall.SIGTERM))
		ok(s.t, srv.Wait())
		paths = append(paths, srv.path)
	}
	return paths
}
