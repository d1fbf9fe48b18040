package dashboard

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A reading is what a chart draws of one step: a bar, a part of that bar, and a point on a line.
type reading struct{ bar, part, line int64 }

// A chart is drawn one unit wide for each column and 100 high, and stretched to fit.
type chart struct {
	Columns          []column
	Bars, Parts      string // SVG paths
	Line             string
	Top              int64
	From, Middle, To time.Time
	Sum              queue.Activity
}

type column struct {
	queue.Activity
	End time.Time
}

func newChart(activity []queue.Activity, step time.Duration, read func(queue.Activity) reading) chart {
	var c chart
	if len(activity) == 0 {
		return c
	}
	for _, a := range activity {
		r := read(a)
		c.Top = max(c.Top, r.bar, r.line)
		c.Columns = append(c.Columns, column{a, a.Time.Add(step)})
		c.Sum.Enqueued += a.Enqueued
		c.Sum.Succeeded += a.Succeeded
		c.Sum.Failed += a.Failed
		c.Sum.Dead += a.Dead
	}
	c.Top = roundUp(c.Top)
	c.From, c.To = activity[0].Time, c.Columns[len(activity)-1].End
	c.Middle = c.From.Add(c.To.Sub(c.From) / 2)

	var bars, parts, line strings.Builder
	for x, a := range activity {
		r := read(a)
		c.drawBar(&bars, x, r.bar)
		c.drawBar(&parts, x, r.part)
		fmt.Fprintf(&line, " %d.5,%.1f", x, c.y(r.line))
	}
	c.Bars, c.Parts, c.Line = bars.String(), parts.String(), "M"+line.String()
	return c
}

// Half labels the middle of the scale.
func (c chart) Half() int64 { return c.Top / 2 }

func (c chart) y(n int64) float64 { return 100 - 100*float64(n)/float64(c.Top) }

func (c chart) drawBar(path *strings.Builder, x int, n int64) {
	if n > 0 { // One failure among thousands must still show.
		fmt.Fprintf(path, "M%d.12 100V%.1fh.76V100z", x, min(c.y(n), 98.5))
	}
}

// roundUp returns a round number, no less than n, whose half is whole.
func roundUp(n int64) int64 {
	unit := 2 * int64(math.Pow10(max(int(math.Log10(float64(max(n, 1))/4)), 0)))
	return max((n+unit-1)/unit, 1) * unit
}
