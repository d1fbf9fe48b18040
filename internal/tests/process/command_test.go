//go:build linux

package process_test

import (
	"os/exec"

	"github.com/rewindq/rewindq/internal/testkit/child"
)

// command prepares to run rewindq on the site's queue. A later --db names another.
func (s *site) command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := child.Command(s.t, args...)
	cmd.Dir, cmd.Env = s.scratch, append(cmd.Environ(), "REWINDQ_DB="+s.path)
	return cmd
}

func (s *site) spawn(cmd *exec.Cmd) *child.Process {
	s.t.Helper()
	return child.Start(s.t, s.newName("rewindq"), cmd)
}

// run returns the output of a command that must succeed.
func (s *site) run(args ...string) string {
	s.t.Helper()
	return s.spawn(s.command(args...)).AwaitSuccess()
}
