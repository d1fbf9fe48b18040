//go:build linux

package process_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestTheOwnerRestoresItsSideFiles(t *testing.T) {
	t.Parallel()
	for name, suffixes := range map[string][]string{"socket": {".sock"}, "lock": {".lock"}, "both": {".sock", ".lock"}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			owner := s.start(part{Role: holder})
			guest := s.start(part{Role: runner})
			s.awaitWorkers(1)
			for _, suffix := range suffixes {
				expect.OK(t, os.Remove(s.path+suffix))
			}
			deletedAt := time.Now()
			s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
			expectPrompt(t, "a newcomer's job had run", time.Since(deletedAt))
			expect.Equal(t, "the owner", s.owner(), owner.Pid())
			expect.Eventually(t, "the lock is held again", func() bool { return isLocked(s.path + ".lock") })

			owner.Kill()
			s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
			guest.Finish()
			s.verify()
		})
	}
}

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func TestNothingIsAcknowledgedOnceTheFileHasGone(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*site){
		"deleted": func(s *site) { expect.OK(s.t, os.Remove(s.path)) },
		"replaced": func(s *site) {
			other := filepath.Join(s.t.TempDir(), "other.db")
			expect.OK(s.t, expect.Must(queue.Open(other)).Close())
			expect.OK(s.t, os.Rename(other, s.path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			owner := s.open(queue.WithLogger(nil))
			guest := s.open()
			oldWorker := s.spawn(s.command("work", "--exec", "timed=true"))
			s.awaitWorkers(1)
			s.awaitState(expect.Must(timed.Enqueue(t.Context(), guest, ticket{})).ID, queue.Succeeded)
			remove(s)

			expectMoved := func() {
				for _, q := range []*queue.Queue{guest, owner} {
					expect.Fails(t, expect.ErrorOf(timed.Enqueue(t.Context(), q, ticket{})), queue.ErrMoved)
				}
			}
			expectMoved()
			// The old owner makes way for the new queue, and nobody slips from the one to the other.
			s.start(part{Role: holder})
			expectMoved()
			expect.Equal(t, "the new queue's first job", s.enqueue(timed, 1, ticket{}), 1)
			expect.Equal(t, "the old worker's exit status", oldWorker.AwaitExit(), 1)
			expect.Contains(t, oldWorker.Stderr(), "deleted or replaced")
			s.expectStory(1, "enqueued")
		})
	}
}
