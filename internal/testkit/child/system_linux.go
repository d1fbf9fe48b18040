package child

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// Now is monotonic, and the same in every process.
func Now() time.Duration {
	var now unix.Timespec
	Check(unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return time.Duration(now.Nano())
}

// dieWithParent leaves no process behind when the tests time out.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}

// startGroup makes cmd the leader of a process group, and reports whether it could.
func startGroup(cmd *exec.Cmd) bool {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return true
}

func signalGroup(leader int, signal syscall.Signal) error { return syscall.Kill(-leader, signal) }

// Freeze returns once the process is stopped.
func (p *Process) Freeze() {
	p.T.Helper()
	p.Signal(syscall.SIGSTOP)
	p.AwaitFrozen()
}

// AwaitFrozen looks at every thread, because each stops in its own time.
func (p *Process) AwaitFrozen() {
	p.T.Helper()
	expect.Eventually(p.T, p.Name+" is stopped", func() bool {
		threads := expect.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.Pid())))
		for _, thread := range threads {
			if status, _ := os.ReadFile(thread); !bytes.Contains(status, []byte("State:\tT")) {
				return false
			}
		}
		return len(threads) > 0
	})
}

// Thaw undoes [Process.Freeze].
func (p *Process) Thaw() {
	p.T.Helper()
	p.Signal(syscall.SIGCONT)
}
