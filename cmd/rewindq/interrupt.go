package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// watchInterrupts returns a context that ends at the first INT, TERM or HUP. A
// further INT or TERM calls again or, if that is nil, kills the process as usual.
func watchInterrupts(parent context.Context, again func()) (ctx context.Context, stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(parent)
	go func() {
		for received := range signals {
			switch {
			case again == nil:
				signal.Stop(signals)
			case ctx.Err() != nil && received != syscall.SIGHUP: // Closing a terminal can send two.
				again()
			}
			cancel()
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// untilInterrupted is the outcome of a command for which an interrupt is a normal end.
func untilInterrupted(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
