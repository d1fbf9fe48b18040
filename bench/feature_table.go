package main

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// maxWritten keeps a run of large payloads from filling the disk.
const maxWritten = 2 << 30

// compareFeatures runs W5 plain and with each feature, through each system.
func compareFeatures(ctx context.Context, s settings, out io.Writer) error {
	length := s.duration.String()
	if s.jobs > 0 {
		length = humanize.Comma(int64(s.jobs)) + " jobs"
	}
	fmt.Fprintf(out, "%d × %s each\n\n", s.runs, length)
	printHeader(out)
	for _, c := range s.contenders {
		rates, volumes := []entrant{plain.entrant(c, s)}, []entrant{{
			series{contender: contender{name: "disk", role: embedded}},
			func(ctx context.Context) (float64, error) { return measureAppends(ctx, s) },
		}}
		for _, f := range s.features {
			if f.volume {
				volumes = append(volumes, f.entrant(c, s))
			} else if f.name != plain.name {
				rates = append(rates, f.entrant(c, s))
			}
		}
		// Each table's first row is only there to be compared with.
		for i, table := range [][]entrant{rates, volumes} {
			if len(table) == 1 && (i > 0 || len(volumes) > 1) {
				continue
			}
			all, err := takeTurns(ctx, s.runs, table)
			if err != nil {
				return fmt.Errorf("W5 on %s: %w", c.name, err)
			}
			printWorkload(out, "W5     "+c.name, []unit{jobsPerSecond, mebibytesPerSecond}[i], all)
		}
	}
	return nil
}

func (f feature) entrant(c contender, s settings) entrant {
	row := series{contender: contender{name: f.name, role: variant}, target: 0.5}
	jobs, scale := s.jobs, 1.0
	switch {
	case f.name == plain.name:
		row.role, row.target = embedded, 0
	case f.volume:
		row.target, jobs, scale = 1.0/3, min(jobs, maxWritten/f.size()), float64(f.size())/(1<<20)
	}
	return entrant{row, func(ctx context.Context) (float64, error) {
		rate, err := measure(ctx, s, workload{run: flowing(jobs)}, f.on(c, s))
		return rate * scale, err
	}}
}
