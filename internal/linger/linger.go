// Package linger briefly delays a commit or a request, so that recent callers can join it.
// Otherwise the first caller to come back would get one to itself.
package linger

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Gap is how long a caller may need to come back, if it first has to start the
// given number of jobs and see the quick ones end. It stays below what a commit costs.
func Gap(jobs int) time.Duration {
	return min(30*time.Microsecond+time.Duration(jobs)*4*time.Microsecond, 300*time.Microsecond)
}

// Until yields the processor until arrived reports the expected number, or has not
// risen for the length of gap. It sets no timer and never sleeps.
func Until(expected int, gap time.Duration, arrived func() int) {
	// The count of yields ends the wait under fake time, which stands still.
	const mostYields = 4000
	seen := arrived()
	for last, yields := time.Now(), 0; seen < expected && yields < mostYields; yields++ {
		runtime.Gosched()
		if n := arrived(); n > seen {
			seen, last, yields = n, time.Now(), 0
		} else if time.Since(last) > gap {
			return
		}
	}
}

// Woken counts goroutines that were woken and have yet to run. To block until they
// have is better than to yield: an idle processor takes work from a busy one, whereas
// one that has a yielding goroutine to run never does.
type Woken struct{ waking sync.WaitGroup }

// Wait returns once all who were woken have run.
func (w *Woken) Wait() { w.waking.Wait() }

// A Waiter is a goroutine that waits for an answer, and may give up first.
type Waiter struct {
	woken *Woken
	met   atomic.Bool // one of Wake and Leave has been called
}

// Wake comes before the answer.
func (w *Woken) Wake(waiter *Waiter) {
	w.waking.Add(1)
	waiter.woken = w
	if waiter.met.Swap(true) {
		w.waking.Done()
	}
}

// Leave must be called once, as soon as the waiter has its answer or has given up.
func (w *Waiter) Leave() {
	if w.met.Swap(true) {
		w.woken.waking.Done()
	}
}
