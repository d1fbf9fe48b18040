// Package child runs the processes that tests start: any program, the rewindq command,
// and the test's own binary as an [Actor].
package child

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A Process ends with its test, at the latest. Its output goes to files, so
// that waiting for it does not wait for its descendants.
type Process struct {
	T    *testing.T
	Name string
	Cmd  *exec.Cmd

	stdout, stderr string
	exited         chan struct{}
	isGroup        bool // signals go to its whole process group
}

// Start starts cmd. It keeps a Stdout that is set.
func Start(t *testing.T, name string, cmd *exec.Cmd) *Process {
	t.Helper()
	folder := t.TempDir()
	p := &Process{
		T: t, Name: name, Cmd: cmd, exited: make(chan struct{}),
		stdout: filepath.Join(folder, "stdout"), stderr: filepath.Join(folder, "stderr"),
	}
	stdout := expect.Must(os.Create(p.stdout))
	defer stdout.Close()
	stderr := expect.Must(os.Create(p.stderr))
	defer stderr.Close()
	cmd.Stderr = stderr
	if cmd.Stdout == nil {
		cmd.Stdout = stdout
	}
	cmd.Env = append(cmd.Environ(), "GORACE=atexit_sleep_ms=0")
	dieWithParent(cmd)
	expect.OK(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState holds the outcome.
	}()
	t.Cleanup(func() {
		p.Kill()
		if stderr := p.Stderr(); t.Failed() && stderr != "" {
			t.Logf("the stderr of %s:\n%s", name, stderr)
		}
	})
	return p
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.Cmd.Process.Pid }

// Stdout is what the process has printed so far.
func (p *Process) Stdout() string { return string(expect.Must(os.ReadFile(p.stdout))) }

// Stderr is what the process has logged so far.
func (p *Process) Stderr() string { return string(expect.Must(os.ReadFile(p.stderr))) }

// Signal ends the test if the process has ended.
func (p *Process) Signal(signal syscall.Signal) {
	p.T.Helper()
	if err := p.send(signal); err != nil {
		p.T.Fatalf("signal %s: %v", p.Name, err)
	}
}

func (p *Process) send(signal syscall.Signal) error {
	if p.isGroup && !p.HasExited() {
		return signalGroup(p.Pid(), signal)
	}
	return p.Cmd.Process.Signal(signal)
}

// Kill returns once the process has ended.
func (p *Process) Kill() {
	_ = p.send(syscall.SIGKILL) // It may have ended already.
	<-p.exited
}

// Stop ends the process as a service manager would, expects it to succeed, and returns its output.
func (p *Process) Stop() string {
	p.T.Helper()
	p.Signal(syscall.SIGTERM)
	return p.AwaitSuccess()
}

// HasExited does not wait.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// AwaitExit returns the exit status, which is -1 after a signal.
func (p *Process) AwaitExit() int {
	p.T.Helper()
	expect.Eventually(p.T, p.Name+" exits", p.HasExited)
	return p.Cmd.ProcessState.ExitCode()
}

// AwaitSuccess returns the output.
func (p *Process) AwaitSuccess() string {
	p.T.Helper()
	if status := p.AwaitExit(); status != 0 {
		p.T.Fatalf("%s %q exited with status %d", p.Name, p.Cmd.Args[1:], status)
	}
	return p.Stdout()
}
