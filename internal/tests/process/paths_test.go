//go:build linux

package process_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// expectSharing has processes share the site's queue by the given names, and survive its owner.
func (s *site) expectSharing(ownersPath, workersPath string) {
	s.t.Helper()
	owner := s.start(part{Role: holder, Path: ownersPath})
	guest := s.start(part{Role: runner, Path: workersPath})
	id := s.enqueue(gated, 1, ticket{})
	guest.Await(started, 1)
	owner.Kill()
	guest.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, ranOnce)
	s.compact()
	s.awaitState(s.enqueue(timed, 1, ticket{}), queue.Succeeded)
	guest.Finish()
}

func TestPathsTooLongForASocket(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{
		"folder": strings.Repeat(strings.Repeat("é d", 50)+"/", 4) + "q.db",
		"file":   strings.Repeat("q", 200),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.path = filepath.Join(s.folder, path)
			s.folder = filepath.Dir(s.path)
			expect.OK(t, os.MkdirAll(s.folder, 0o700))
			s.expectSharing(s.path, s.path)
			s.expectFiles(filepath.Base(path), filepath.Base(path)+".lock")
		})
	}
}

func TestSymbolicLinksLeadToOneQueue(t *testing.T) {
	s := newSite(t)
	links := t.TempDir()
	toFile, toFolder := filepath.Join(links, "file"), filepath.Join(links, "folder")
	expect.OK(t, os.Symlink(expect.Must(filepath.Rel(links, s.path)), toFile)) // to a queue that is yet to be made
	expect.OK(t, os.Symlink(s.folder, toFolder))
	s.expectSharing(toFile, filepath.Join(toFolder, "q.db"))
	s.expectFiles("q.db", "q.db.lock")
	expect.Equal(t, "entries beside the links", len(expect.Must(os.ReadDir(links))), 2)
}

// A hard link is what a container has if it is given the file without its folder.
func TestSharingTheFileWithoutItsFolderIsExplained(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder})
	elsewhere := t.TempDir()
	link := filepath.Join(elsewhere, "q.db")
	expect.OK(t, os.Link(s.path, link))

	_, err := queue.Open(link)
	if !errors.Is(err, queue.ErrUnavailable) {
		t.Fatalf("Open returned %v", err)
	}
	expect.Contains(t, err.Error(), "containers must share the whole folder")
	expect.Equal(t, "entries beside the link", len(expect.Must(os.ReadDir(elsewhere))), 1)
	expect.Equal(t, "the next job", s.enqueue(timed, 1, ticket{}), 1)
}
