//go:build unix

package shell

import (
	"context"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/rewindq/rewindq/internal/presence"
)

const (
	shellPath = "/bin/sh"
	// gate holds a command back until it has its mark and the guardian knows of it, and ends
	// it if the worker dies first. It adds no newline, so the shell's errors keep their line numbers.
	gate = "read -r _ <&3 || exit; exec 3<&-; "
)

// A launcher starts commands, each in a session of its own that a guardian knows of.
type launcher struct {
	mu        sync.Mutex
	guardians map[*os.File]*guardian // by the lock that it holds: each run of a worker has its own
	closed    bool
}

func (l *launcher) start(ctx context.Context, command string, environment []string, stdio [3]*os.File) (*process, error) {
	g, err := l.guardianHolding(presence.LockFile(ctx))
	if err != nil {
		return nil, err
	}
	gateReader, gateWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(gateReader, gateWriter)
	pid, err := shells.start(gate+command, &syscall.ProcAttr{
		Env:   environment,
		Files: []uintptr{stdio[0].Fd(), stdio[1].Fd(), stdio[2].Fd(), gateReader.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", shellPath, err)
	}
	p := &process{tree: newTree(treeID{shell: pid, mark: markProcess(pid)}), guardian: g}
	err = g.watch(p.treeID)
	if err == nil {
		_, err = gateWriter.WriteString("\n")
	}
	if err != nil {
		p.signalGroup(syscall.SIGKILL)
		p.release()
		return nil, err
	}
	return p, nil
}

func (l *launcher) guardianHolding(lock *os.File) (*guardian, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if l.guardians == nil {
		l.guardians = map[*os.File]*guardian{}
	}
	if l.guardians[lock] == nil {
		l.guardians[lock] = &guardian{lock: lock, trees: map[treeID]bool{}}
	}
	return l.guardians[lock], nil
}

func (l *launcher) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, g := range l.guardians {
		g.close()
	}
}
