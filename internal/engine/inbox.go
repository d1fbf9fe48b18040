package engine

import (
	"slices"
	"sync"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/crowd"
	"github.com/rewindq/rewindq/projection"
)

// A command is a call on its way through the writer. Until done is closed, only
// the writer touches it.
type command struct {
	call     backend.Call
	size     int // roughly the bytes that it adds to a commit
	done     chan struct{}
	caller   crowd.Sleeper
	err      error
	original projection.Request  // the earlier command that this one repeats, if any
	checked  *projection.Schemas // those that its payloads were checked against
	misfit   error               // the verdict of that check
	*asking                      // set for an exchange
}

// The inbox holds the commands that wait for the writer.
type inbox struct {
	mu        sync.Mutex
	waiting   []*command
	exchanges int
	closed    bool
	bell      chan struct{}
}

func newInbox() inbox { return inbox{bell: make(chan struct{}, 1)} }

// ring wakes the writer.
func (in *inbox) ring() { nudge(in.bell) }

// nudge signals on a channel with room for one, unless a signal is waiting there.
func nudge(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// add hands over commands together, unless the inbox is closed.
func (in *inbox) add(commands ...*command) error {
	in.mu.Lock()
	if in.closed {
		in.mu.Unlock()
		return backend.ErrClosed
	}
	in.waiting = append(in.waiting, commands...)
	in.exchanges += countExchanges(commands)
	in.mu.Unlock()
	in.ring()
	return nil
}

func countExchanges(commands []*command) (n int) {
	for _, c := range commands {
		if c.asking != nil {
			n++
		}
	}
	return n
}

// count returns the number of commands that wait, and how many of them are exchanges.
func (in *inbox) count() (commands, exchanges int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.waiting), in.exchanges
}

// take moves commands to into until they reach maxBytes. Last is set if no more will come.
func (in *inbox) take(into []*command, maxBytes int) (_ []*command, last bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := 0
	for size := 0; n < len(in.waiting) && size < maxBytes; n++ {
		size += in.waiting[n].size
	}
	into = append(into, in.waiting[:n]...)
	in.exchanges -= countExchanges(in.waiting[:n])
	in.waiting = slices.Delete(in.waiting, 0, n)
	if len(in.waiting) > 0 {
		in.ring()
		return into, false
	}
	return into, in.closed
}

// close reports whether the inbox was open.
func (in *inbox) close() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	wasOpen := !in.closed
	in.closed = true
	in.ring()
	return wasOpen
}
