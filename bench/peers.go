package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

func comparePeers(ctx context.Context, s settings, out io.Writer) error {
	for _, c := range s.contenders {
		if c.findServer != nil {
			if _, err := c.findServer(); err != nil {
				return err
			}
		}
	}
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
	var bars []bar
	for _, w := range s.workloads {
		all, err := compare(ctx, s, w)
		if err != nil {
			return err
		}
		printWorkload(out, fmt.Sprintf("%-6s %s", w.name, w.about), w.unit, all)
		for _, entry := range all {
			if c, found := compareWithBest(w.unit, entry, all); found && entry.role == embedded {
				bars = append(bars, bar{w, c})
			}
		}
	}
	switch {
	case s.chart == "":
		return nil
	case len(bars) == 0:
		return errors.New("-chart needs rewindq and a peer among -systems")
	}
	return os.WriteFile(s.chart, drawChart(bars), 0o644)
}

// compare has the systems take turns, so that a change in the machine's speed falls on all.
func compare(ctx context.Context, s settings, w workload) ([]series, error) {
	var all []series
	for _, c := range s.contenders {
		if w.suits(c) {
			all = append(all, series{contender: c, target: w.targetOf(c)})
		}
	}
	if w.unit == bytesPerJob {
		s.runs = 1 // It does not depend on timing.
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
