//go:build linux

package process_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// A process ends with its test, at the latest. Its output goes to files, which outlast a kill.
type process struct {
	t              *testing.T
	name           string
	cmd            *exec.Cmd
	stdout, stderr string
	exited         chan struct{}
}

func startProcess(t *testing.T, name, folder string, cmd *exec.Cmd) *process {
	t.Helper()
	base := filepath.Join(folder, name)
	p := &process{t: t, name: name, cmd: cmd, stdout: base + ".out", stderr: base + ".err", exited: make(chan struct{})}
	stdout, stderr := noError(os.Create(p.stdout))(t), noError(os.Create(p.stderr))(t)
	defer stdout.Close()
	defer stderr.Close()
	cmd.Stderr = stderr
	if cmd.Stdout == nil {
		cmd.Stdout = stdout
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL // in case the tests time out
	check(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState holds the outcome.
	}()
	t.Cleanup(p.kill)
	return p
}

func (p *process) pid() int { return p.cmd.Process.Pid }

func (p *process) output() string { return string(noError(os.ReadFile(p.stdout))(p.t)) }

func (p *process) complaints() string { return string(noError(os.ReadFile(p.stderr))(p.t)) }

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("%s: %v\n%s", p.name, err, p.complaints())
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.exited
}

func (p *process) freeze() {
	p.t.Helper()
	p.signal(syscall.SIGSTOP)
	p.awaitFrozen()
}

// awaitFrozen looks at every thread, because each stops in its own time.
func (p *process) awaitFrozen() {
	p.t.Helper()
	eventually(p.t, p.name+" is stopped", func() bool {
		threads := noError(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.pid())))(p.t)
		for _, thread := range threads {
			if status, _ := os.ReadFile(thread); !bytes.Contains(status, []byte("State:\tT")) {
				return false
			}
		}
		return len(threads) > 0
	})
}

func (p *process) thaw() {
	p.t.Helper()
	p.signal(syscall.SIGCONT)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// awaitExit returns the exit status, which is -1 after a signal.
func (p *process) awaitExit() int {
	p.t.Helper()
	eventually(p.t, p.name+" exits", p.hasExited)
	return p.cmd.ProcessState.ExitCode()
}

// awaitSuccess returns the output.
func (p *process) awaitSuccess() string {
	p.t.Helper()
	if status := p.awaitExit(); status != 0 {
		p.t.Fatalf("%s %q exited with status %d: %s", p.name, p.cmd.Args[1:], status, p.complaints())
	}
	return p.output()
}
