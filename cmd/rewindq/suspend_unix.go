//go:build unix

package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/rewindq/rewindq/queue"
)

// yieldWhenSuspended gives the file up at Ctrl-Z, so that a stopped process does
// not stall the others.
func yieldWhenSuspended(q *queue.Queue) (stop func()) {
	suspends := make(chan os.Signal, 1)
	signal.Notify(suspends, syscall.SIGTSTP)
	var watching sync.WaitGroup
	watching.Go(func() {
		for range suspends {
			suspend(q)
		}
	})
	return func() {
		signal.Stop(suspends)
		close(suspends)
		watching.Wait()
	}
}

func suspend(q *queue.Queue) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	resume := q.Yield()
	defer resume()
	// The call can return before the process has stopped.
	if len(continued) == 0 && syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
