// Package localnats runs a NATS cluster on loopback, for the tests, the example
// and the benchmark. By default a node syncs each message to disk before it answers.
package localnats

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Node describes one NATS server, which need not be running.
type Node struct {
	Name, Dir       string
	Port, RoutePort int
	Routes          string // empty for a single server
	NoSync          bool   // for tests that cut no power, and need not wait for the disk
}

// Plan reserves ports for n nodes that keep their data under dir.
func Plan(dir string, n int) ([]Node, error) {
	ports := make([]int, 2*n)
	for i := range ports {
		port, err := ReservePort()
		if err != nil {
			return nil, err
		}
		ports[i] = port
	}
	var routes []string
	for i := 0; i < n && n > 1; i++ {
		routes = append(routes, url(ports[n+i]))
	}
	nodes := make([]Node, n)
	for i := range nodes {
		name := fmt.Sprint("nats-", i+1)
		nodes[i] = Node{Name: name, Dir: filepath.Join(dir, name), Port: ports[i], RoutePort: ports[n+i], Routes: strings.Join(routes, ",")}
	}
	return nodes, nil
}

func url(port int) string { return fmt.Sprint("nats://127.0.0.1:", port) }

// URLs lists where clients reach the nodes.
func URLs(nodes ...Node) string {
	urls := make([]string, len(nodes))
	for i, n := range nodes {
		urls[i] = url(n.Port)
	}
	return strings.Join(urls, ",")
}

// startLimit only turns a hang into an error.
const startLimit = time.Minute

// Start runs the node in this process. Each adjust may change its options first.
func (n Node) Start(adjust ...func(*server.Options)) (stop func(), _ error) {
	if err := errors.Join(awaitPort(n.Port), awaitPort(n.RoutePort)); err != nil {
		return nil, fmt.Errorf("start %s: %w", n.Name, err)
	}
	options := &server.Options{
		ServerName: n.Name, Host: "127.0.0.1", Port: n.Port, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: n.Dir, SyncAlways: !n.NoSync, AuthTimeout: startLimit.Seconds(),
	}
	if n.Routes != "" {
		options.Cluster = server.ClusterOpts{Name: "local", Host: "127.0.0.1", Port: n.RoutePort, NoAdvertise: true}
		options.Routes = server.RoutesFromStr(n.Routes)
	}
	for _, f := range adjust {
		f(options)
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	stop = func() {
		s.Shutdown()
		s.WaitForShutdown()
	}
	log := &errorLog{}
	s.SetLogger(log, false, false)
	s.Start()
	if !s.ReadyForConnections(startLimit) {
		stop()
		return nil, fmt.Errorf("%s did not start: %s", n.Name, log)
	}
	return stop, nil
}

// Start runs n nodes in this process, and returns their URLs.
func Start(dir string, n int) (urls string, stop func(), _ error) {
	nodes, err := Plan(dir, n)
	if err != nil {
		return "", nil, err
	}
	stop, err = StartAll(nodes)
	return URLs(nodes...), stop, err
}

// StartAll is [Node.Start] for several nodes. After an error none of them runs.
func StartAll(nodes []Node, adjust ...func(*server.Options)) (stop func(), _ error) {
	var stops []func()
	stop = func() {
		for _, stop := range stops {
			stop()
		}
	}
	for _, node := range nodes {
		stopNode, err := node.Start(adjust...)
		if err != nil {
			stop()
			return nil, err
		}
		stops = append(stops, stopNode)
	}
	return stop, nil
}
