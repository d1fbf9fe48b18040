//go:build linux

package process_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func (s *site) drafts() []string {
	return expect.Must(filepath.Glob(filepath.Join(s.scratch, ".rewindq-draft-*")))
}

func TestTheNextRunRemovesWhatAKilledOneLeft(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 20_000, ticket{})
	for _, command := range []string{"export", "backup"} {
		expect.Eventually(t, command+" is killed at work", func() bool {
			p := s.spawn(s.command(command, s.newName(command)))
			expect.Eventually(t, command+" has begun", func() bool { return len(s.drafts()) > 1 || p.HasExited() })
			p.Kill()
			return len(s.drafts()) > 0
		})
		s.run(command, s.newName(command))
		expect.Equal(t, "drafts after the next "+command, len(s.drafts()), 0)
	}
}

func TestTheNextWorkerRemovesTheParentsThatAKilledOneLeft(t *testing.T) {
	s := newSite(t)
	s.run("enqueue", "parent")
	s.run("enqueue", "child", "--after", "1")
	work := func(child string, flags ...string) *child.Process {
		cmd := s.command(append([]string{"work", "--exec", "parent=true", "--exec", "child=" + child}, flags...)...)
		cmd.Env = append(cmd.Env, "TMPDIR="+s.scratch)
		return s.spawn(cmd)
	}
	first := work("sleep 1000")
	expect.Eventually(t, "the child has its parents", func() bool { return len(s.drafts()) == 2 })
	work("true", "--once").AwaitSuccess()
	expect.Equal(t, "the files of a job that runs", len(s.drafts()), 2)
	first.Kill()
	work("true", "--drain").AwaitSuccess()
	expect.Equal(t, "the files of a job that was killed", len(s.drafts()), 0)
}

func TestACopyThatRunsOutOfRoomKeepsTheEarlierOne(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 1, ticket{})
	for _, command := range []string{"export", "backup"} {
		s.run(command, command)
		earlier := expect.Must(os.ReadFile(filepath.Join(s.scratch, command)))
		s.enqueue(timed, 10_000, ticket{})
		expect.Must(s.open().Enqueue(t.Context(), "large", testkit.Noise(400<<10)))
		p := s.spawn(underLimits("ulimit -f 500", s.command(command, command)))
		expect.Equal(t, "the exit status", p.AwaitExit(), 1)
		expect.Equal(t, "it is unchanged", bytes.Equal(expect.Must(os.ReadFile(filepath.Join(s.scratch, command))), earlier), true)
		expect.Equal(t, "drafts", len(s.drafts()), 0)
	}
}
