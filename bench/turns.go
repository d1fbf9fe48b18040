package main

import (
	"context"
	"fmt"
)

// An entrant is a row of a table, and the way to get one more figure for it.
type entrant struct {
	series
	measure func(context.Context) (float64, error)
}

// takeTurns measures one after the other, so that a change in the machine's speed falls on all.
func takeTurns(ctx context.Context, runs int, entrants []entrant) ([]series, error) {
	all := make([]series, len(entrants))
	for range runs {
		for i := range entrants {
			e := &entrants[i]
			figure, err := e.measure(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			e.figures = append(e.figures, figure)
			all[i] = e.series
		}
	}
	return all, nil
}
