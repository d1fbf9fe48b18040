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

// A command is a call on its way through the writer. From when it is taken until done is closed, only the writer touches it.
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

	taken, withdrawn bool // guarded by the inbox
}

// Past one of these limits on the exchanges in the inbox, the next is refused.
const (
	maxWaitingExchanges     = 1 << 16
	maxWaitingExchangeBytes = 256 << 20
)

var errTooManyExchanges = errs.Refuse(errs.ErrUnavailable, "too many calls of workers are waiting for the disk; try again")

// The inbox holds the commands that wait for the writer. A caller that gives up withdraws
// its write, so the inbox keeps no write in memory that its caller does not. An exchange
// stays when its worker gives up on it, so exchanges have limits.
type inbox struct {
	mu            sync.Mutex
	waiting       []*command
	withdrawn     int // of the waiting
	exchanges     int
	exchangeBytes int
	closed        bool
	wakeup        chan struct{}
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

// add hands over commands together, or refuses all of them.
func (in *inbox) add(commands ...*command) error {
	exchanges, bytes := countExchanges(commands)
	in.mu.Lock()
	if in.closed {
		in.mu.Unlock()
		return errs.ErrClosed
	}
	if exchanges > 0 && (in.exchanges >= maxWaitingExchanges || in.exchangeBytes >= maxWaitingExchangeBytes) {
		in.mu.Unlock()
		return errTooManyExchanges
	}
	in.waiting = append(in.waiting, commands...)
	in.exchanges += exchanges
	in.exchangeBytes += bytes
	in.mu.Unlock()
	in.wake()
	return nil
}

func countExchanges(commands []*command) (n, bytes int) {
	for _, c := range commands {
		if c.pendingExchange != nil {
			n++
			bytes += c.size
		}
	}
	return n, bytes
}

// withdraw takes back those of the writes that the writer has not taken, and reports whether that is all of them.
func (in *inbox) withdraw(writes ...*command) (all bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	all = true
	for _, c := range writes {
		if c.taken {
			all = false
			continue
		}
		c.withdrawn, c.call, c.decide = true, nil, nil
		in.withdrawn++
	}
	// To remove each at once would take quadratic time when many callers give up.
	if in.withdrawn > len(in.waiting)/2 {
		in.dropWithdrawn()
	}
	return all
}

func (in *inbox) dropWithdrawn() {
	in.waiting = slices.DeleteFunc(in.waiting, func(c *command) bool { return c.withdrawn })
	in.withdrawn = 0
}

// count returns the number of commands that wait, and how many of them are exchanges.
func (in *inbox) count() (commands, exchanges int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.waiting) - in.withdrawn, in.exchanges
}

// take moves commands to into until they reach maxBytes. Last is set if no more will come.
func (in *inbox) take(into []*command, maxBytes int) (_ []*command, last bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.withdrawn > 0 {
		in.dropWithdrawn()
	}
	n := 0
	for size := 0; n < len(in.waiting) && size < maxBytes; n++ {
		in.waiting[n].taken = true
		size += in.waiting[n].size
	}
	into = append(into, in.waiting[:n]...)
	exchanges, bytes := countExchanges(in.waiting[:n])
	in.exchanges -= exchanges
	in.exchangeBytes -= bytes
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
