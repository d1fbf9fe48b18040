//go:build linux

package process_test

import (
	"os/exec"
	"syscall"
)

// command prepares to run rewindq on the site's queue. A later --db names another.
func (s *site) command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := exec.Command(noError(buildProgram())(s.t), args...)
	cmd.Dir, cmd.Env = s.scratch, append(cmd.Environ(), "REWINDQ_DB="+s.path)
	return cmd
}

func (s *site) spawn(cmd *exec.Cmd) *process {
	s.t.Helper()
	return startProcess(s.t, s.newName("rewindq"), s.scratch, cmd)
}

// run returns the output of a command that must succeed.
func (s *site) run(args ...string) string {
	s.t.Helper()
	return s.spawn(s.command(args...)).awaitSuccess()
}

// stop ends a work command as a service manager would.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	p.awaitSuccess()
}
