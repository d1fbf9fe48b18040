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
	return s.mode.run(ctx, s, os.Stdout)
}

// A mode measures one subject and prints its table.
type mode struct {
	run      func(context.Context, settings, io.Writer) error
	defaults []string // flags that the user's own come after
}

var modes = map[string]mode{
	"peers":      {run: comparePeers},
	"features":   {compareFeatures, []string{"-systems=rewindq"}},
	"latency":    {measureLatency, []string{"-systems=rewindq,rewindq-guest", "-workloads=W1,W2,W5", "-features=plain,idempotent", "-duration=1m"}},
	"interfaces": {compareInterfaces, []string{"-runs=9"}},
	"history":    {run: measureHistory},
	"backlog":    {run: measureBacklog},
	"growth":     {run: measureGrowth},
}
