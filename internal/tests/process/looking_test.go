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

	"github.com/rewindq/rewindq/internal/testkit/expect"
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
		expect.Contains(s.t, s.spawn(as.runs(s.command(strings.Fields(line)...))).AwaitSuccess(), phrase)
		expect.Equal(s.t, "the folder after "+line, s.fingerprint(), before)
	}
}

// fingerprint holds the folder's time of change, which shows even a file that came and went.
func (s *site) fingerprint() string {
	s.t.Helper()
	return fmt.Sprintf("%v %v %v %x", s.files(), expect.Must(os.Stat(s.folder)).ModTime(),
		expect.Must(os.Stat(s.path)).ModTime(), sha256.Sum256(expect.Must(os.ReadFile(s.path))))
}

// startApplication leaves job 1 succeeded and job 2 running.
func (s *site) startApplication() *actor {
	s.t.Helper()
	application := s.start(part{Role: runner})
	s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
	s.enqueue(gated, 1, ticket{})
	application.Await(started, 1)
	return application
}

func TestLookingChangesNothingWhileTheApplicationRuns(t *testing.T) {
	s := newSite(t)
	application := s.startApplication()
	s.expectOnlyLooking(user{})
	expect.Contains(t, s.run("workers"), application.Name, "gated", "job 2")
}

func TestLookingChangesNothingAfterACrash(t *testing.T) {
	s := newSite(t)
	s.startApplication().Kill()
	s.expectOnlyLooking(user{})
}

func TestLookingWorksOnAReadOnlyCopy(t *testing.T) {
	s := newSite(t)
	s.startApplication().Kill()
	content, reader := expect.Must(os.ReadFile(s.path)), s.unprivileged()
	for _, name := range s.files() {
		expect.OK(t, os.Remove(filepath.Join(s.folder, name)))
	}
	expect.OK(t, os.WriteFile(s.path, content, 0o444))
	expect.OK(t, os.Chmod(s.path, 0o444)) // whatever the umask
	expect.OK(t, os.Chmod(s.folder, 0o555))
	defer func() { expect.OK(t, os.Chmod(s.folder, 0o700)) }()
	s.expectOnlyLooking(reader)
}

func TestLookingCreatesNoQueue(t *testing.T) {
	s := newSite(t)
	for line := range lookingCommands {
		command := s.spawn(s.command(strings.Fields(line)...))
		expect.Equal(t, "the exit status of "+line, command.AwaitExit(), 1)
		expect.Contains(t, command.Stderr(), "no queue")
	}
	s.expectFiles()
}

func TestALookerStoppedMidOutputStallsNoWriter(t *testing.T) {
	asOwnerAndGuest(t, func(t *testing.T, s *site) {
		const jobs = 3000 // Their list is many pages, and far more than a pipe holds.
		s.enqueue(timed, jobs, ticket{})
		outlet, inlet, err := os.Pipe()
		expect.OK(t, err)
		defer outlet.Close()
		list := s.command("list", "-o", "json")
		list.Stdout = inlet
		looker, output := s.spawn(list), bufio.NewReader(outlet)
		expect.OK(t, inlet.Close())
		expect.Must(output.Peek(1))
		looker.Freeze()

		begun, writer := time.Now(), s.open()
		expect.Must(timed.Enqueue(t.Context(), writer, ticket{}))
		expectPrompt(t, "a writer had stored a job", time.Since(begun))
		expect.OK(t, writer.Compact(t.Context()))

		looker.Thaw()
		lines := slices.Collect(strings.Lines(string(expect.Must(io.ReadAll(output)))))
		looker.AwaitSuccess()
		if len(lines) < jobs {
			t.Fatalf("the list has %d jobs of %d", len(lines), jobs)
		}
		for i, line := range lines {
			expect.Equal(t, "the next id in the list", expect.JSON[queue.Job](t, line).ID, int64(i+1))
		}
	})
}

func TestAFollowerSeesEachEventOnceAsOwnersComeAndGo(t *testing.T) {
	s := newSite(t)
	s.enqueue(timed, 1, ticket{})
	follower := s.spawn(s.command("events", "--follow", "-o", "json"))
	catchUp := func() {
		last := int(s.stats().Seq)
		expect.Eventually(t, "the follower has caught up", func() bool {
			return follower.HasExited() || strings.Count(follower.Stdout(), "\n") >= last
		})
	}
	for _, end := range []func(*actor){(*actor).Kill, (*actor).Finish, (*actor).Kill} {
		catchUp()
		owner := s.start(part{Role: producer})
		owner.Await(acknowledged, 20)
		expect.Equal(t, "the owner", s.owner(), owner.Pid())
		end(owner)
	}
	catchUp()
	follower.Stop()
	var seq int64
	for line := range strings.Lines(follower.Stdout()) {
		seq++
		expect.Equal(t, "the next event", expect.JSON[queue.Event](t, line).Seq, seq)
	}
	expect.Equal(t, "the last event", seq, s.stats().Seq)
}
