package worker

import (
	"sync"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A lease stands in for the lock of a worker on another machine. The queue counts
// it from when it answers an exchange; the worker counts from when it sent that
// exchange, which is earlier, and stops its handlers with a third still to go.
type lease struct {
	expire func()

	mu     sync.Mutex
	length time.Duration // 0 until the queue has said
	timer  *time.Timer
}

// maxWait keeps a waiting exchange short enough to serve as a heartbeat.
func (l *lease) maxWait(wanted queue.Seconds) queue.Seconds {
	if l == nil {
		return wanted
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return min(wanted, queue.Seconds(l.length/6))
}

// renew reports whether an exchange that was sent at the given time leaves any of the lease to use.
func (l *lease) renew(sent time.Time, length time.Duration) bool {
	if l == nil {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	// The monotonic clock stands still while a machine sleeps, and the wall clock does not.
	left := length*2/3 - max(time.Since(sent), time.Since(sent.Round(0)))
	l.length, l.timer = length, time.AfterFunc(left, l.expire)
	return left > 0
}

// deadline is how long an exchange may take before it is sent again, or 0 for no limit.
func (l *lease) deadline(holding bool) time.Duration {
	if l == nil || !holding {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.length / 3
}
