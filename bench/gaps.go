package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// A gap above its limit is marked, unless it costs so little that it may be noise.
const (
	growthLimit            = 2
	overheadLimit          = 3
	noticeableMilliseconds = 1
)

// A gap is the worst ratio in a row, and the interface that has it.
type gap struct {
	ratio  float64
	where  string
	marked bool
}

func (g *gap) widen(took, expected, limit float64, where string) {
	ratio := took / expected
	marked := ratio > limit && took-expected > noticeableMilliseconds
	if marked && !g.marked || marked == g.marked && ratio > g.ratio {
		*g = gap{ratio, where, marked}
	}
}

func (g gap) String() string {
	switch {
	case g.where == "":
		return "-"
	case g.marked:
		return fmt.Sprintf("! %.1fx %s", g.ratio, g.where)
	}
	return fmt.Sprintf("%.1fx %s", g.ratio, g.where)
}

// printGaps takes a column for each interface at each size.
func (s settings) printGaps(out io.Writer, small, large []column) error {
	fmt.Fprintf(out, "milliseconds on %d and on %d jobs: the median of %d calls, or * one call whose work grows with the queue\n\n", s.small, s.large, s.runs)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\t")
	for _, c := range s.interfaces {
		fmt.Fprintf(table, "%s\tlarge\t", c.name)
	}
	fmt.Fprint(table, "growth\toverhead\t\n")
	for row, op := range s.operations {
		expected := 1.0
		if op.whole {
			op.name, expected = "* "+op.name, float64(s.large)/float64(s.small)
		}
		fmt.Fprintf(table, "%s\t", op.name)
		var growth, overhead gap
		for i, c := range s.interfaces {
			fmt.Fprintf(table, "%.3f\t%.3f\t", small[i][row], large[i][row])
			growth.widen(large[i][row], small[i][row]*expected, growthLimit, c.name)
			if i > 0 { // It cannot beat the first interface's time plus its own for doing nothing.
				for _, size := range [][]column{small, large} {
					overhead.widen(size[i][row], size[0][row]+size[i][0], overheadLimit, c.name)
				}
			}
		}
		fmt.Fprintf(table, "%s\t%s\t\n", growth, overhead)
	}
	return table.Flush()
}
