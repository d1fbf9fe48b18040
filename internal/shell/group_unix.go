//go:build unix

package shell

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A group is the id of a process group.
type group int

// signal ignores the error of a group that has nobody left to signal.
func (g group) signal(s syscall.Signal) { _ = syscall.Kill(-int(g), s) }

// awaitEnd returns when ctx ends, or the groups hold nothing but zombies. Those
// run nothing, and stay for ever under a pid 1 that does not reap.
func awaitEnd(ctx context.Context, groups ...group) {
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if members, err := takeCensus(); err == nil {
			groups = slices.DeleteFunc(groups, func(g group) bool { return !slices.ContainsFunc(members[g], isRunning) })
		}
		if len(groups) == 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// A census visits every process on the machine, so commands that stop together share one.
var census struct {
	sync.Mutex
	begun   time.Time
	members map[group][]int
	err     error
}

// takeCensus returns the process ids in each group, as of no earlier than the call.
func takeCensus() (map[group][]int, error) {
	asked := time.Now()
	census.Lock()
	defer census.Unlock()
	if !census.begun.After(asked) {
		census.begun = time.Now()
		census.members, census.err = listGroups()
	}
	return census.members, census.err
}
