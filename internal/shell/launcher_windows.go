package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/windows"
)

// A launcher starts commands, each in a job object of its own. Windows closes
// those when the worker dies, so there is no guardian.
type launcher struct {
	mu      sync.Mutex
	running map[*process]bool
	closed  bool
}

func (l *launcher) start(_ context.Context, command string, environment []string, stdio [3]*os.File) (*process, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	job, err := newJobObject()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("cmd")
	cmd.Env = environment
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdio[0], stdio[1], stdio[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CmdLine: `cmd /D /S /C "` + command + `"`, // cmd does not read the quoting that Go would add.
		// Suspended, it starts nothing outside the job. In a new group, Ctrl-C reaches only the worker.
		CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP,
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, job.close())
	}
	if err := job.adoptAndResume(cmd.Process.Pid); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Process.Release(), job.close())
	}
	p := &process{shell: cmd.Process, job: job, launcher: l}
	if l.running == nil {
		l.running = map[*process]bool{}
	}
	l.running[p] = true
	return p, nil
}

func (l *launcher) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for p := range l.running {
		p.stop()
	}
}

// A process is a command's shell.
type process struct {
	shell    *os.Process
	job      jobObject
	launcher *launcher
}

func (p *process) awaitExit() (exit, error) {
	state, err := p.shell.Wait()
	if err != nil {
		return exit{}, err
	}
	return exit{status: state.ExitCode()}, nil
}

// stop kills at once, because Windows has no TERM.
func (p *process) stop() { p.job.kill() }

// awaitOutput ends what the command left running, so that its pipes end.
func (p *process) awaitOutput(context.Context, *output) bool {
	p.stop()
	return true
}

func (p *process) release() {
	p.launcher.mu.Lock()
	defer p.launcher.mu.Unlock()
	delete(p.launcher.running, p)
	_ = p.job.close()
}
