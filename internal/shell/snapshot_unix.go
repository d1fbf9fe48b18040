//go:build unix

package shell

import (
	"sync"
	"time"
)

// A processInfo describes a process at one moment.
type processInfo struct {
	pid, parent, group, session int

	started uint64 // in the system's own unit; tells apart two processes that had the same id
	mark    mark
	ended   bool   // it is a zombie
	ignored uint64 // the signals that it ignores: bit 0 is signal 1
}

// A snapshot indexes every process on the machine.
type snapshot struct {
	byPID     map[int]processInfo
	byParent  map[int][]processInfo
	bySession map[int][]processInfo
	byMark    map[mark][]processInfo
}

// latestSnapshot lets commands that end together share one pass over the machine's processes.
var latestSnapshot struct {
	sync.Mutex
	begun time.Time
	value *snapshot
	err   error
}

// takeSnapshot returns a snapshot that was begun no earlier than the call.
func takeSnapshot() (*snapshot, error) {
	asked := time.Now()
	latestSnapshot.Lock()
	defer latestSnapshot.Unlock()
	if !latestSnapshot.begun.After(asked) {
		latestSnapshot.begun = time.Now()
		latestSnapshot.value, latestSnapshot.err = newSnapshot()
	}
	return latestSnapshot.value, latestSnapshot.err
}

func newSnapshot() (*snapshot, error) {
	processes, err := listProcesses()
	if err != nil {
		return nil, err
	}
	s := &snapshot{
		byPID: map[int]processInfo{}, byParent: map[int][]processInfo{},
		bySession: map[int][]processInfo{}, byMark: map[mark][]processInfo{},
	}
	for _, p := range processes {
		s.byPID[p.pid] = p
		s.byParent[p.parent] = append(s.byParent[p.parent], p)
		if p.session != 0 {
			s.bySession[p.session] = append(s.bySession[p.session], p)
		}
		if p.mark != noMark {
			s.byMark[p.mark] = append(s.byMark[p.mark], p)
		}
	}
	return s, nil
}
