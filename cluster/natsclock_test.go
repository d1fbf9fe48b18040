package cluster_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const (
	// resumeLimit is how soon service must resume after a fault, on a [natsClock].
	resumeLimit = 10 * time.Second
	probeEvery  = 200 * time.Millisecond
)

// A natsClock measures the waiting that rewindq is to blame for. It ticks each time that
// NATS reports a leader for the stream, so it stands still during NATS's own
// elections, and runs slow when the machine does.
type natsClock struct {
	mu     sync.Mutex
	probes []bool // whether each found a leader
}

func connectJetStream(t *testing.T, urls string, options ...nats.Option) jetstream.JetStream {
	patient := []nats.Option{nats.Timeout(expect.HangAfter), nats.MaxReconnects(-1), nats.ReconnectWait(probeEvery)}
	conn := expect.Must(nats.Connect(urls, append(patient, options...)...))
	t.Cleanup(conn.Close)
	return expect.Must(jetstream.New(conn))
}

// streamInfo is nil unless NATS answers as soon as a server expects it to.
func streamInfo(js jetstream.JetStream) *jetstream.StreamInfo {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	stream, err := js.Stream(ctx, "rewindq-default")
	if err != nil {
		return nil
	}
	return stream.CachedInfo()
}

// streamLeader names the NATS server that leads the stream, or is empty.
func streamLeader(js jetstream.JetStream) string {
	if info := streamInfo(js); info != nil && info.Cluster != nil {
		return info.Cluster.Leader
	}
	return ""
}

func startNATSClock(t *testing.T, js jetstream.JetStream) *natsClock {
	c := &natsClock{}
	go func() {
		for t.Context().Err() == nil {
			time.Sleep(probeEvery)
			led := streamLeader(js) != ""
			c.mu.Lock()
			c.probes = append(c.probes, led)
			c.mu.Unlock()
		}
	}()
	return c
}

// stopwatch returns a function that gives the longest time since this call for which NATS had a leader throughout.
func (c *natsClock) stopwatch() func() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := len(c.probes)
	return func() (longest time.Duration) {
		c.mu.Lock()
		defer c.mu.Unlock()
		var current time.Duration
		for _, led := range c.probes[first:] {
			current += probeEvery
			if !led {
				current = 0
			}
			longest = max(longest, current)
		}
		return longest
	}
}

func expectResumed(t *testing.T, waited time.Duration) {
	t.Helper()
	t.Logf("the longest wait while NATS had a leader: %s", waited)
	if waited > resumeLimit {
		t.Errorf("service did not resume within %s", resumeLimit)
	}
}
