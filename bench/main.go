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

func comparePeers(ctx context.Context, s settings, out io.Writer) error {
	fmt.Fprintf(out, "%d × %s each\n\n", s.runs, s.duration)
	printHeader(out)
	floor := series{contender: contender{name: "disk"}}
	for range s.runs {
		figure, err := measureFloor(ctx, s)
		if err != nil {
			return fmt.Errorf("the disk's floor: %w", err)
		}
		floor.figures = append(floor.figures, figure)
	}
	printWorkload(out, "floor  write and fdatasync", syncsPerSecond, []series{floor})
	for _, w := range s.workloads {
		all, err := compare(ctx, s, w)
		if err != nil {
			return err
		}
		printWorkload(out, fmt.Sprintf("%-6s %s", w.name, w.about), w.unit, all)
	}
	return nil
}

// compare has the systems take turns, so that a change in the machine's speed falls on all.
func compare(ctx context.Context, s settings, w workload) ([]series, error) {
	var all []series
	for _, c := range s.contenders {
		if w.suits(c) {
			all = append(all, series{contender: c})
		}
	}
	for range s.runs {
		for i, entry := range all {
			figure, err := measure(ctx, s, w, entry.contender)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", w.name, entry.name, err)
			}
			all[i].figures = append(all[i].figures, figure)
		}
	}
	return all, nil
}
