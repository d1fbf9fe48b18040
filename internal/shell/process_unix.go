//go:build unix

package shell

import (
	"errors"
	"fmt"
	"sync"
	"syscall"
)

// A process is a command's shell, which leads a group and a session. It stays unreaped
// until release, so that until then its id cannot be reused.
type process struct {
	*tree
	guardian *guardian
}

// A shellSet holds the shells that have not been released, which nothing else may reap.
type shellSet struct {
	starting sync.RWMutex // read-locked from before a shell's start until it is in pids
	pids     sync.Map
}

var shells shellSet

// start does not use os/exec, whose Wait would free the shell's id while it may still be signalled.
func (s *shellSet) start(script string, attributes *syscall.ProcAttr) (pid int, err error) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	pid, err = syscall.ForkExec(shellPath, []string{"sh", "-c", script}, attributes)
	if err == nil {
		s.pids.Store(pid, true)
	}
	return pid, err
}

// awaitStarts returns once the starts that are under way have ended.
func (s *shellSet) awaitStarts() {
	s.starting.Lock()
	defer s.starting.Unlock()
}

// reap waits for a shell that has exited or been killed.
func (s *shellSet) reap(pid int) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	s.pids.Delete(pid)
	for {
		if _, err := syscall.Wait4(pid, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// exitedNormally is CLD_EXITED: what waitid gives is a status, not a signal.
const exitedNormally = 1

func (p *process) awaitExit() (exit, error) {
	for {
		code, value, err := waitWithoutReaping(p.shell)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return exit{}, fmt.Errorf("wait for its shell: %w", err)
		case code == exitedNormally:
			return exit{status: int(value)}, nil
		default:
			return exit{signal: syscall.Signal(value)}, nil
		}
	}
}

// release reaps the shell. Whatever it left running goes on, even if the worker dies.
func (p *process) release() {
	p.guardian.forget(p.treeID)
	shells.reap(p.shell)
}
