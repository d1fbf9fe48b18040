//go:build unix

package cluster_test

import (
	"flag"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

var (
	roundsFlag = flag.Int("rounds", 1, "how often each fault strikes")
	pauseFlag  = flag.Duration("pause", 10*time.Millisecond, "between one client's calls")
)

const allKilled = "every server is killed at once"

// A fault strikes a site, and returns what mends it.
type fault func(*site) (mend func())

var faults = map[string]fault{
	"the leader is killed": func(s *site) func() {
		leader := s.leader()
		leader.Kill()
		return func() {
			s.start(leader)
			s.awaitServing(leader)
		}
	},
	allKilled: func(s *site) func() {
		for _, srv := range s.servers {
			srv.Kill()
		}
		for _, srv := range s.servers {
			s.start(srv)
		}
		return func() {
			for _, srv := range s.servers {
				s.awaitServing(srv)
			}
		}
	},
	"the stream's NATS server is killed": func(s *site) func() {
		node := s.natsLeader()
		s.nats[node.Name].Kill()
		return func() { s.startNATS(node) }
	},
	"the leader is frozen, and wakes deposed": func(s *site) func() {
		leader := s.leader()
		term := leader.termsBegun()
		leader.Signal(syscall.SIGSTOP)
		return func() {
			leader.Signal(syscall.SIGCONT)
			expect.Eventually(s.t, "it steps down", func() bool { return leader.termsEnded() >= term })
		}
	},
	"the leader is cut off from NATS": func(s *site) func() {
		leader := s.leader()
		heal := leader.network.cut()
		s.t.Cleanup(heal)
		return heal
	},
}

func TestNoJobIsLostOrDoubledWhen(t *testing.T) {
	t.Parallel()
	for name, strike := range faults {
		t.Run(name, func(t *testing.T) {
			if name == allKilled && *roundsFlag == 1 {
				t.Skip("it runs with -rounds 2 or more")
			}
			t.Parallel()
			s := newSite(t)
			l := startLoad(s)
			for range *roundsFlag {
				l.goOn(30)
				mend := strike(s)
				l.goOn(40)
				mend()
			}
			l.goOn(30)
			l.judge(s)
			expectSameEvents(t, s.stop()...)
		})
	}
}
