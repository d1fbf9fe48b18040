//go:build linux

package process_test

import (
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestLongCommandsEndBesideALoopOfEnqueueCommands(t *testing.T) {
	s := newSite(t)
	jobs := int64(len(s.withHistory()))
	for _, line := range []string{"verify", "backup copy.db", "compact"} {
		command := s.spawn(s.command(strings.Fields(line)...))
		expect.Eventually(t, line+" has ended", func() bool {
			s.run("enqueue", "other")
			jobs++
			return command.HasExited()
		})
		command.AwaitSuccess()
	}
	expect.Equal(t, "jobs", s.stats().Total(), jobs)
	s.expectFiles("q.db", "q.db.lock")
}
