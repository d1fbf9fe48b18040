//go:build unix

package shell

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// A process is a command's shell, which leads its group. It stays unreaped until
// release, so that until then the group's id cannot come to mean another group.
type process struct {
	group
	guardian *guardian
}

// exitedNormally is CLD_EXITED: what waitid gives is a status, not a signal.
const exitedNormally = 1

func (p *process) awaitExit() (exit, error) {
	for {
		code, value, err := waitWithoutReaping(int(p.group))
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

// stop returns when no process of the group is left.
func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	p.signal(syscall.SIGCONT) // A stopped process could not act on TERM.
	patience, cancel := context.WithTimeout(context.Background(), KillDelay)
	defer cancel()
	awaitEnd(patience, p.group)
	// Even if it looked empty: a census can miss a child that is born meanwhile.
	p.signal(syscall.SIGKILL)
	awaitEnd(context.Background(), p.group)
}

// release reaps the shell, and lets be whatever it left running.
func (p *process) release() {
	p.guardian.forget(p.group)
	for {
		if _, err := syscall.Wait4(int(p.group), nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
