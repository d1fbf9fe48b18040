// Package damage_test damages queues' files, and expects right answers or errors that say so.
package damage_test

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

var (
	exhaustive = flag.Bool("exhaustive", false, "try every kind of damage in every place, which takes minutes")
	seed       = flag.Uint64("seed", 1, "picks the damage")

	start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	later = start.Add(48 * time.Hour)
)

// tempPath is in memory where it can be, because syncs would take most of the time.
func tempPath(t testing.TB) string {
	dir, err := testkit.MemoryDir()
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, os.RemoveAll(dir)) })
	return filepath.Join(dir, "q.db")
}

// open opens a queue at a time that stands still, two days after the fixtures began.
func open(path string, options ...queue.OpenOption) (*queue.Queue, error) {
	seeded := func(c *backend.Config) { c.Seed = 1 }
	return queue.Open(path, append([]queue.OpenOption{testqueue.StoppedAt(later), testqueue.Alone, seeded, queue.WithLogger(nil)}, options...)...)
}

// An image is the content of a queue's file and of its tail, which is nil if there is none.
type image struct{ file, tail []byte }

func imageOf(t testing.TB, path string) image {
	file, err := os.ReadFile(path)
	expect.OK(t, err)
	tail, err := os.ReadFile(path + wal.Suffix)
	if !errors.Is(err, fs.ErrNotExist) {
		expect.OK(t, err)
	}
	return image{file, tail}
}

func (im image) write(t testing.TB) (path string) {
	path = tempPath(t)
	expect.OK(t, os.WriteFile(path, im.file, 0o600))
	if im.tail != nil {
		expect.OK(t, os.WriteFile(path+wal.Suffix, im.tail, 0o600))
	}
	return path
}

func (im image) clone() image { return image{bytes.Clone(im.file), bytes.Clone(im.tail)} }

func (im image) expectAt(t testing.TB, path, after string) {
	t.Helper()
	if now := imageOf(t, path); !bytes.Equal(now.file, im.file) || !bytes.Equal(now.tail, im.tail) {
		t.Errorf("the files have changed after %s", after)
	}
}
