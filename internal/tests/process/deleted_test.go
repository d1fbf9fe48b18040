//go:build linux

package process_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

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
				check(t, os.Remove(s.path+suffix))
			}
			deletedAt := time.Now()
			s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
			expectPrompt(t, "a newcomer's job had run", time.Since(deletedAt))
			expectEqual(t, "the owner", s.owner(), owner.pid())
			eventually(t, "the lock is held again", func() bool { return isLocked(s.path + ".lock") })

			owner.kill()
			s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
			guest.finish()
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
		"deleted": func(s *site) { check(s.t, os.Remove(s.path)) },
		"replaced": func(s *site) {
			other := filepath.Join(s.t.TempDir(), "other.db")
			check(s.t, noError(queue.Open(other))(s.t).Close())
			check(s.t, os.Rename(other, s.path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			owner := s.open(queue.WithLogger(nil))
			guest := s.open()
			oldWorker := s.spawn(s.command("work", "--exec", "timed=true"))
			s.awaitWorkers(1)
			s.awaitState(noError(timed.Enqueue(t.Context(), guest, ticket{}))(t).ID, queue.Succeeded)
			remove(s)

			expectMoved := func() {
				for _, q := range []*queue.Queue{guest, owner} {
					if job, err := timed.Enqueue(t.Context(), q, ticket{}); !errors.Is(err, queue.ErrMoved) {
						t.Errorf("Enqueue returned job %d and %v", job.ID, err)
					}
				}
			}
			expectMoved()
			// The old owner makes way for the new queue, and nobody slips from the one to the other.
			s.start(part{Role: holder})
			expectMoved()
			expectEqual(t, "the new queue's first job", s.enqueue(timed, 1, ticket{}), 1)
			expectEqual(t, "the old worker's exit status", oldWorker.awaitExit(), 1)
			expectMention(t, oldWorker.complaints(), "deleted or replaced")
			s.expectStory(1, "enqueued")
		})
	}
}
