package main

import (
	"fmt"
	"slices"
)

// A comparison says how many times better one series is than another.
type comparison struct {
	against         string
	ratio           float64 // of the medians
	lowest, highest float64 // among the runs, each against the other's run of the same turn
}

// compareWithBest holds a guest or a variant against embedded rewindq, a cluster against
// its own peer, and any other system against the best peer.
func compareWithBest(u unit, s series, all []series) (_ comparison, found bool) {
	against := peer
	if s.role == guest || s.role == variant {
		against = embedded
	}
	var best *series
	for _, other := range all {
		if s.role == clustered && other.name != clusterPeer {
			continue
		}
		if other.role == against && (best == nil || u.advantage(median(other.figures), median(best.figures)) > 1) {
			best = &other
		}
	}
	if best == nil {
		return comparison{}, false
	}
	return s.versus(u, *best), true
}

func (s series) versus(u unit, other series) comparison {
	turns := make([]float64, min(len(s.figures), len(other.figures)))
	for i := range turns {
		turns[i] = u.advantage(s.figures[i], other.figures[i])
	}
	return comparison{other.name, u.advantage(median(s.figures), median(other.figures)), slices.Min(turns), slices.Max(turns)}
}

func ratio(u unit, s series, all []series) string {
	c, found := compareWithBest(u, s, all)
	switch {
	case !found || len(all) == 1:
		return "-"
	case c.against == s.name:
		return "best peer"
	}
	return c.describe(s.target)
}

// describe leaves out a target of 0.
func (c comparison) describe(target float64) string {
	text := fmt.Sprintf("%.2fx %s", c.ratio, c.against)
	if c.lowest != c.highest {
		text += fmt.Sprintf(" (%.2f to %.2f)", c.lowest, c.highest)
	}
	switch {
	case target == 0:
		return text
	case c.ratio < target:
		return text + fmt.Sprintf(", target %.2gx: missed", target)
	}
	return text + fmt.Sprintf(", target %.2gx: met", target)
}
