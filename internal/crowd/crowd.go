// Package crowd keeps goroutines that were released together from splitting up.
package crowd

import "runtime"

// Await yields the processor until arrived reports the expected number, or stops
// rising. Callers that one commit answered then share the next; otherwise the
// first one back would get a commit to itself. It never waits on a timer.
func Await(expected int, arrived func() int) {
	const patience = 4
	for seen, idle := arrived(), 0; seen < expected && idle < patience; idle++ {
		runtime.Gosched()
		if n := arrived(); n > seen {
			seen, idle = n, -1
		}
	}
}
