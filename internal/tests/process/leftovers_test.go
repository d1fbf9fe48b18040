//go:build linux

package process_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func (s *site) drafts() []string {
	return noError(filepath.Glob(filepath.Join(s.scratch, ".rewindq-draft-*")))(s.t)
}

func TestTheNextRunRemovesWhatAKilledOneLeft(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 20_000, ticket{})
	for _, command := range []string{"export", "backup"} {
		eventually(t, command+" is killed at work", func() bool {
			p := s.spawn(s.command(command, s.newName(command)))
			eventually(t, command+" has begun", func() bool { return len(s.drafts()) > 1 || p.hasExited() })
			p.kill()
			return len(s.drafts()) > 0
		})
		s.run(command, s.newName(command))
		expectEqual(t, "drafts after the next "+command, len(s.drafts()), 0)
	}
}

func TestTheNextWorkerRemovesTheParentsThatAKilledOneLeft(t *testing.T) {
	s := newSite(t)
	s.run("enqueue", "parent")
	s.run("enqueue", "child", "--after", "1")
	work := func(child string, flags ...string) *process {
		cmd := s.command(append([]string{"work", "--exec", "parent=true", "--exec", "child=" + child}, flags...)...)
		cmd.Env = append(cmd.Env, "TMPDIR="+s.scratch)
		return s.spawn(cmd)
	}
	first := work("sleep 1000")
	eventually(t, "the child has its parents", func() bool { return len(s.drafts()) == 2 })
	work("true", "--once").awaitSuccess()
	expectEqual(t, "the files of a job that runs", len(s.drafts()), 2)
	first.kill()
	work("true", "--drain").awaitSuccess()
	expectEqual(t, "the files of a job that was killed", len(s.drafts()), 0)
}

func TestACopyThatRunsOutOfRoomKeepsTheEarlierOne(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 1, ticket{})
	for _, command := range []string{"export", "backup"} {
		s.run(command, command)
		earlier := noError(os.ReadFile(filepath.Join(s.scratch, command)))(t)
		s.enqueue(timed, 10_000, ticket{})
		p := s.spawn(underLimits("ulimit -f 500", s.command(command, command)))
		expectEqual(t, "the exit status", p.awaitExit(), 1)
		expectEqual(t, "it is unchanged", bytes.Equal(noError(os.ReadFile(filepath.Join(s.scratch, command)))(t), earlier), true)
		expectEqual(t, "drafts", len(s.drafts()), 0)
	}
}
