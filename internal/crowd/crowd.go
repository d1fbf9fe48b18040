// Package crowd keeps goroutines that were released together from splitting up.
package crowd

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Lull is how long a caller may need to come back, if it first has to start the
// given number of jobs and see the quick ones end. It stays below what a commit costs.
func Lull(jobs int) time.Duration {
	return min(30*time.Microsecond+time.Duration(jobs)*4*time.Microsecond, 300*time.Microsecond)
}

// Await yields the processor until arrived reports the expected number, or has not
// risen for the length of a lull. Callers that one commit answered then share the next; otherwise the
// first one back would get a commit to itself. It sets no timer and never sleeps.
func Await(expected int, lull time.Duration, arrived func() int) {
	// The count of yields ends the wait under fake time, which stands still.
	const mostYields = 4000
	seen := arrived()
	for last, yields := time.Now(), 0; seen < expected && yields < mostYields; yields++ {
		runtime.Gosched()
		if n := arrived(); n > seen {
			seen, last, yields = n, time.Now(), 0
		} else if time.Since(last) > lull {
			return
		}
	}
}

// A Crowd counts goroutines that were woken and have yet to run. To block until they
// have is better than to yield: an idle processor takes work from a busy one, whereas
// one that has a yielding goroutine to run never does.
type Crowd struct{ waking sync.WaitGroup }

// Wait returns once all who were woken have run.
func (c *Crowd) Wait() { c.waking.Wait() }

// A Sleeper is a goroutine that waits for an answer, and may give up first.
type Sleeper struct {
	crowd *Crowd
	met   atomic.Bool // one of Wake and Leave has been called
}

// Wake comes before the answer.
func (c *Crowd) Wake(s *Sleeper) {
	c.waking.Add(1)
	s.crowd = c
	if s.met.Swap(true) {
		c.waking.Done()
	}
}

// Leave must be called once, as soon as the sleeper has its answer or has given up.
func (s *Sleeper) Leave() {
	if s.met.Swap(true) {
		s.crowd.waking.Done()
	}
}
