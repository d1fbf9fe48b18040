//go:build linux

package process_test

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// lookingCommands each print the phrase beside them, once job 1 has succeeded.
var lookingCommands = map[string]string{
	"list":              "succeeded",
	"show 1":            "succeeded",
	"replay 1":          "claimed",
	"stats -o json":     `"succeeded":1`,
	"events":            "enqueued",
	"explain 1":         "succeeded",
	"errors":            "",
	"workers":           "",
	"verify":            "",
	"export out.sqlite": "",
}

// expectOnlyLooking runs each of those commands as a user, and checks that the queue's folder is untouched.
func (s *site) expectOnlyLooking(as user) {
	s.t.Helper()
	before := s.fingerprint()
	for line, phrase := range lookingCommands {
		expectMention(s.t, s.spawn(as.runs(s.command(strings.Fields(line)...))).awaitSuccess(), phrase)
		expectEqual(s.t, "the folder after "+line, s.fingerprint(), before)
	}
}

// fingerprint holds the folder's time of change, which shows even a file that came and went.
func (s *site) fingerprint() string {
	s.t.Helper()
	return fmt.Sprintf("%v %v %v %x", s.files(), noError(os.Stat(s.folder))(s.t).ModTime(),
		noError(os.Stat(s.path))(s.t).ModTime(), sha256.Sum256(noError(os.ReadFile(s.path))(s.t)))
}

// startApplication leaves job 1 succeeded and job 2 running.
func (s *site) startApplication() *actor {
	s.t.Helper()
	application := s.start(part{Role: runner})
	s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
	s.enqueue(gated, 1, ticket{})
	application.await(started, 1)
	return application
}

func TestLookingChangesNothingWhileTheApplicationRuns(t *testing.T) {
	s := newSite(t)
	application := s.startApplication()
	s.expectOnlyLooking(user{})
	expectMention(t, s.run("workers"), application.name, "gated", "job 2")
}

func TestLookingChangesNothingAfterACrash(t *testing.T) {
	s := newSite(t)
	s.startApplication().kill()
	s.expectOnlyLooking(user{})
}

func TestLookingWorksOnAReadOnlyCopy(t *testing.T) {
	s := newSite(t)
	s.startApplication().kill()
	content, reader := noError(os.ReadFile(s.path))(t), s.unprivileged()
	for _, name := range s.files() {
		check(t, os.Remove(filepath.Join(s.folder, name)))
	}
	check(t, os.WriteFile(s.path, content, 0o444))
	check(t, os.Chmod(s.path, 0o444)) // whatever the umask
	check(t, os.Chmod(s.folder, 0o555))
	defer func() { check(t, os.Chmod(s.folder, 0o700)) }()
	s.expectOnlyLooking(reader)
}

func TestLookingCreatesNoQueue(t *testing.T) {
	s := newSite(t)
	for line := range lookingCommands {
		command := s.spawn(s.command(strings.Fields(line)...))
		expectEqual(t, "the exit status of "+line, command.awaitExit(), 1)
		expectMention(t, command.complaints(), "no queue")
	}
	s.expectFiles()
}

func TestALookerStoppedMidOutputStallsNoWriter(t *testing.T) {
	asOwnerAndGuest(t, func(t *testing.T, s *site) {
		const jobs = 3000 // Their list is many pages, and far more than a pipe holds.
		s.enqueue(timed, jobs, ticket{})
		outlet, inlet, err := os.Pipe()
		check(t, err)
		defer outlet.Close()
		list := s.command("list", "-o", "json")
		list.Stdout = inlet
		looker, output := s.spawn(list), bufio.NewReader(outlet)
		check(t, inlet.Close())
		noError(output.Peek(1))(t)
		looker.freeze()

		begun, writer := time.Now(), s.open()
		noError(timed.Enqueue(t.Context(), writer, ticket{}))(t)
		expectPrompt(t, "a writer had stored a job", time.Since(begun))
		check(t, writer.Compact(t.Context()))

		looker.thaw()
		lines := slices.Collect(strings.Lines(string(noError(io.ReadAll(output))(t))))
		looker.awaitSuccess()
		if len(lines) < jobs {
			t.Fatalf("the list has %d jobs of %d", len(lines), jobs)
		}
		for i, line := range lines {
			expectEqual(t, "the next id in the list", decode[queue.Job](t, line).ID, int64(i+1))
		}
	})
}

func TestAFollowerSeesEachEventOnceAsOwnersComeAndGo(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 1, ticket{})
	follower := s.spawn(s.command("events", "--follow", "-o", "json"))
	catchUp := func() {
		last := int(s.stats().Seq)
		eventually(t, "the follower has caught up", func() bool {
			return follower.hasExited() || strings.Count(follower.output(), "\n") >= last
		})
	}
	for _, end := range []func(*actor){(*actor).kill, (*actor).finish, (*actor).kill} {
		catchUp()
		owner := s.start(part{Role: producer})
		owner.await(acknowledged, 20)
		expectEqual(t, "the owner", s.owner(), owner.pid())
		end(owner)
	}
	catchUp()
	follower.stop()
	var seq int64
	for line := range strings.Lines(follower.output()) {
		seq++
		expectEqual(t, "the next event", decode[queue.Event](t, line).Seq, seq)
	}
	expectEqual(t, "the last event", seq, s.stats().Seq)
}
