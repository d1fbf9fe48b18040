package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

type unit string

const (
	jobsPerSecond      unit = "jobs/s"
	syncsPerSecond     unit = "syncs/s"
	microseconds       unit = "µs"
	eventsPerSecond    unit = "events/s"
	mebibytesPerSecond unit = "MiB/s"
	mebibytes          unit = "MiB"
	bytesPerJob        unit = "bytes"
)

// advantage is how many times better a is than b.
func (u unit) advantage(a, b float64) float64 {
	if u == microseconds || u == bytesPerJob || u == mebibytes {
		return b / a
	}
	return a / b
}

// A series is one system's figures on one workload, one for each run.
type series struct {
	contender
	figures []float64
	target  float64 // for its ratio, or 0
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Columns have fixed widths so that each workload can be printed as it ends.
func printRow(out io.Writer, workload, system, figure string, u unit, spread, ratio string) {
	fmt.Fprintf(out, "%-32s %-15s %10s %-8s %6s  %s\n", workload, system, figure, u, spread, ratio)
}

func printHeader(out io.Writer) {
	printRow(out, "workload", "system", "median", "", "spread", "ratio (above 1 is better)")
}

func printWorkload(out io.Writer, title string, u unit, all []series) {
	for _, s := range all {
		middle := median(s.figures)
		spread := fmt.Sprintf("%.0f%%", 100*(slices.Max(s.figures)-slices.Min(s.figures))/middle)
		printRow(out, title, s.name, formatFigure(middle), u, spread, ratio(u, s, all))
		title = ""
	}
}

func formatFigure(figure float64) string {
	if figure < 100 {
		return fmt.Sprintf("%.1f", figure)
	}
	return humanize.Comma(int64(math.Round(figure)))
}

// printFigures prints a row that is compared with no other.
func printFigures(out io.Writer, title, what string, u unit, figures ...float64) {
	printWorkload(out, title, u, []series{{contender: contender{name: what}, figures: figures}})
}
