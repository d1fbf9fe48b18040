// Command bench measures rewindq beside other job queues, on Linux.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if os.Args[0] == ownerProgram {
		return own(ctx, os.Args[1], os.Getenv(tokenEnv))
	}
	s, err := parseSettings(os.Args[1:])
	if err != nil {
		return err
	}
	if s.cpuProfile != "" {
		profile, err := os.Create(s.cpuProfile)
		if err != nil {
			return err
		}
		defer profile.Close()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s, %d cores\n", runtime.Version(), runtime.GOMAXPROCS(0))
	return s.mode(ctx, s, os.Stdout)
}

// A mode measures one subject and prints its table.
type mode func(context.Context, settings, io.Writer) error

var modes = map[string]mode{"peers": comparePeers, "features": compareFeatures, "history": measureHistory, "backlog": measureBacklog}
