// Package crowd keeps goroutines that were released together from splitting up.
package crowd

import (
	"runtime"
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
