package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// A bar is embedded rewindq's ratio to the best peer on one workload.
type bar struct {
	workload
	comparison
}

// drawChart uses a logarithmic scale, and only colours that show on both white and black.
func drawChart(bars []bar) []byte {
	const width, left, right, top, rowHeight = 760, 200.0, 580.0, 40, 28
	const ink, ahead, behind = "#768390", "#3b82f6", "#d97706"
	lowest, highest := 0.5, 2.0
	for _, b := range bars {
		lowest, highest = min(lowest, b.lowest, b.ratio), max(highest, b.highest, b.ratio, b.target)
	}
	x := func(ratio float64) float64 {
		return left + (right-left)*math.Log(ratio/lowest)/math.Log(highest/lowest)
	}
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := top + rowHeight*len(bars)
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" role="img" font-family="sans-serif" font-size="13" fill="%[3]s">`, width, bottom+28, ink)
	add(`<title>rewindq against the best peer on each workload</title>`)
	add(`<text x="8" y="20"><tspan font-weight="bold">Times better than the best peer.</tspan> Lines span the runs; rings mark the targets.</text>`)
	for _, tick := range slices.DeleteFunc([]float64{0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100}, func(t float64) bool { return t < lowest || t > highest }) {
		add(`<path d="M%.1f %dV%d" stroke="%s" opacity=".3"/><text x="%.1[1]f" y="%[5]d" text-anchor="middle">%g×</text>`, x(tick), top, bottom, ink, bottom+18, tick)
	}
	for i, b := range bars {
		y, colour := top+rowHeight*i+rowHeight/2, ahead
		if b.ratio < 1 {
			colour = behind
		}
		add(`<text x="8" y="%d">%s</text>`, y+4, html.EscapeString(b.about))
		add(`<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="16" opacity=".7"/>`, x(1), y, x(b.ratio), colour)
		add(`<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="2"/>`, x(b.lowest), y, x(b.highest), colour)
		add(`<circle cx="%.1f" cy="%d" r="4" fill="#fff" stroke="%s" stroke-width="2"/>`, x(b.target), y, ink)
		add(`<text x="%.0f" y="%d"><tspan font-weight="bold">%.1f×</tspan> %s</text>`, right+16, y+4, b.ratio, html.EscapeString(b.against))
	}
	add(`</svg>`)
	return []byte(svg.String())
}
