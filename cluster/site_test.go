//go:build unix

package cluster_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const token = "one-for-all"

// A site is three NATS servers and three rewindq servers, each a process.
type site struct {
	t       *testing.T
	nodes   []localnats.Node
	nats    map[string]*child.Process // by name
	servers []*server
	js      jetstream.JetStream // reaches NATS through no proxy
}

// A server reaches NATS through proxies of its own.
type server struct {
	*child.Process
	path, address string
	network       *network
	nats          string
}

// startCommand runs rewindq with no variables but env.
func startCommand(t *testing.T, env []string, args ...string) *child.Process {
	cmd := child.Command(t, args...)
	cmd.Env = append([]string{"REWINDQ_TOKEN=" + token}, env...)
	return child.Start(t, fmt.Sprint("rewindq ", args), cmd)
}

func output(p *child.Process) string { return p.Stdout() + p.Stderr() }

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	s := &site{t: t, nodes: expect.Must(localnats.Plan(dir, 3)), nats: map[string]*child.Process{}}
	for _, node := range s.nodes {
		s.startNATS(node)
	}
	for i := range 3 {
		srv := &server{path: filepath.Join(dir, fmt.Sprint(i, ".db")), address: fmt.Sprint("127.0.0.1:", expect.Must(localnats.ReservePort())), network: &network{}}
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
	s.nats[node.Name] = child.Play(s.t, node.Name, node).Process
}

func (s *site) start(srv *server) {
	srv.Process = startCommand(s.t, nil, "--db", srv.path, "serve", "--listen", srv.address, "--nats", srv.nats)
}

var serving = regexp.MustCompile(`Serving .* on http://\S+\n`)

func (s *site) awaitServing(srv *server) {
	expect.Eventually(s.t, "a server is serving", func() bool { return serving.MatchString(output(srv.Process)) })
}

func (srv *server) termsBegun() int { return strings.Count(output(srv.Process), "now leads") }
func (srv *server) termsEnded() int { return strings.Count(output(srv.Process), "no longer leads") }

func (srv *server) leads() bool {
	return !srv.HasExited() && srv.termsBegun() > srv.termsEnded()
}

func (s *site) leader() (leader *server) {
	expect.Eventually(s.t, "a server leads", func() bool {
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
	expect.Eventually(s.t, "NATS has a leader", func() bool {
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
		srv.Stop()
		paths = append(paths, srv.path)
	}
	return paths
}
