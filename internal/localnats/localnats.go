// Package localnats runs a NATS cluster on loopback, for the tests, the example
// and the benchmark. Every node syncs each message to disk before it answers.
package localnats

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Node describes one NATS server, which need not be running.
type Node struct {
	Name, Dir       string
	Port, RoutePort int
	Routes          string // empty for a single server
}

// Plan picks free ports for n nodes that keep their data under dir.
func Plan(dir string, n int) ([]Node, error) {
	ports := make([]int, 2*n)
	for i := range ports {
		var err error
		if ports[i], err = freePort(); err != nil {
			return nil, err
		}
	}
	var routes []string
	for i := 0; i < n && n > 1; i++ {
		routes = append(routes, url(ports[n+i]))
	}
	nodes := make([]Node, n)
	for i := range nodes {
		name := fmt.Sprint("nats-", i+1)
		nodes[i] = Node{name, filepath.Join(dir, name), ports[i], ports[n+i], strings.Join(routes, ",")}
	}
	return nodes, nil
}

// Ports come from below the range that the system hands out, so that no other
// connection takes one before its node starts, or while that restarts.
const lowestPort, portCount = 12_000, 20_000

var (
	firstPort  = rand.Int64N(portCount)
	portsTried atomic.Int64
)

func freePort() (port int, err error) {
	for range 100 {
		port = lowestPort + int((firstPort+portsTried.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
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

// Start runs the node in this process. Each adjust may change its options first.
func (n Node) Start(adjust ...func(*server.Options)) (stop func(), _ error) {
	options := &server.Options{
		ServerName: n.Name, Host: "127.0.0.1", Port: n.Port, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: n.Dir, SyncAlways: true,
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
	if s.Start(); !s.ReadyForConnections(30 * time.Second) {
		stop()
		return nil, errors.New(n.Name + " did not start")
	}
	return stop, nil
}

// Start runs n nodes in this process, and returns their URLs.
func Start(dir string, n int) (urls string, stop func(), _ error) {
	nodes, err := Plan(dir, n)
	if err != nil {
		return "", nil, err
	}
	var stops []func()
	stop = func() {
		for _, stop := range stops {
			stop()
		}
	}
	for _, node := range nodes {
		stopNode, err := node.Start()
		if err != nil {
			stop()
			return "", nil, err
		}
		stops = append(stops, stopNode)
	}
	return URLs(nodes...), stop, nil
}
