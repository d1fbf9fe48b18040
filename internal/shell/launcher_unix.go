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
	// gate holds a command back until the guardian has been told of its group, and
	// ends it if the worker dies first. It adds no line, so errors keep their numbers.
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
	gateOutlet, gateInlet, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(gateOutlet, gateInlet)
	// Not os/exec, whose Wait would free the group's id while it may still be signalled.
	pid, err := syscall.ForkExec(shellPath, []string{"sh", "-c", gate + command}, &syscall.ProcAttr{
		Env:   environment,
		Files: []uintptr{stdio[0].Fd(), stdio[1].Fd(), stdio[2].Fd(), gateOutlet.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", shellPath, err)
	}
	p := &process{group: group(pid), guardian: g}
	if err = g.watch(p.group); err == nil {
		_, err = gateInlet.WriteString("\n")
	}
	if err != nil {
		p.signal(syscall.SIGKILL)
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
		l.guardians[lock] = &guardian{lock: lock, groups: map[group]bool{}}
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
