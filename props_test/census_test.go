package props_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A census counts what the runs have really met, so that a fault which never strikes shows.
type census struct {
	mu     sync.Mutex
	counts map[string]int
}

var seen = census{counts: map[string]int{}}

const (
	aCommand       = "commands" // calls that can change the queue, and jumps of the clock
	aFold          = "folds of the queue's own events"
	anAction       = "actions"
	anActionOnTail = "actions begun with a tail"
)

func (c *census) count(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

func (c *census) of(what string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[what]
}

func (c *census) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var lines strings.Builder
	for _, what := range slices.Sorted(maps.Keys(c.counts)) {
		fmt.Fprintf(&lines, "\n%9d  %s", c.counts[what], what)
	}
	return lines.String()
}
