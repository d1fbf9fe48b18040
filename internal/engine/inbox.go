package engine

import (
	"slices"
	"sync"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/linger"
	"github.com/rewindq/rewindq/internal/txn"
)

// A command is a call on its way through the writer. Until done is closed, only the writer touches it.
type command struct {
	// It has a call and its entry, or is an exchange, or else is the engine's own and has decide.
	call  backend.Write
	entry *calls.Entry
	*pendingExchange
	decide func(*txn.Txn)

	size    int // roughly the bytes that it adds to a commit
	done    chan struct{}
	caller  linger.Waiter
	err     error
	earlier checkpoint.Request // the command that this one repeats, if any
}

// The inbox holds the commands that wait for the writer.
type inbox struct {
	mu        sync.Mutex
	waiting   []*command
	exchanges int
	closed    bool
	wakeup    chan struct{}
}

func newInbox() inbox { return inbox{wakeup: make(chan struct{}, 1)} }

func (in *inbox) wake() { signal(in.wakeup) }

// signal sends on a channel with room for one, unless a signal is waiting there.
func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// add hands over commands together, unless the inbox is closed.
func (in *inbox) add(commands ...*command) error {
	in.mu.Lock()
	if in.closed {
		in.mu.Unlock()
		return errs.ErrClosed
	}
	in.waiting = append(in.waiting, commands...)
	in.exchanges += countExchanges(commands)
	in.mu.Unlock()
	in.wake()
	return nil
}

func countExchanges(commands []*command) (n int) {
	for _, c := range commands {
		if c.pendingExchange != nil {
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
		in.wake()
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
	in.wake()
	return wasOpen
}
