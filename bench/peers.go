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
			return fmt.Errorf("%s: %w", w.name, err)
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

func compare(ctx context.Context, s settings, w workload) ([]series, error) {
	var entrants []entrant
	for _, c := range s.contenders {
		if w.suits(c) {
			entrants = append(entrants, entrant{
				series{contender: c, target: w.targetOf(c)},
				func(ctx context.Context) (float64, error) { return measure(ctx, s, w, c) },
			})
		}
	}
	if w.unit == bytesPerJob {
		return takeTurns(ctx, 1, entrants) // It does not depend on timing.
	}
	return takeTurns(ctx, s.runs, entrants)
}
