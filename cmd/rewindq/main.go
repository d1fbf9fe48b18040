// Command rewindq enqueues, runs and inspects the jobs of a rewindq queue.
package main

import (
	"os"
	"os/signal"
	"syscall"
)

func main() {
	// A closed pipe must fail the write, not kill a process that has a queue open.
	// Ignoring the signal would do that too, but jobs' commands would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	limitMemory()

	a := newApp()
	os.Exit(a.finish(rootCommand(a).ExecuteC()))
}
