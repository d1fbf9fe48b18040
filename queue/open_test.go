package queue_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// expectRefusal opens path both ways, and expects an error that names it and an untouched folder.
func expectRefusal(t *testing.T, path string, want error, options ...queue.OpenOption) {
	t.Helper()
	before := folderOf(t, path)
	for _, options := range [][]queue.OpenOption{options, {queue.ReadOnly()}} {
		q, err := queue.Open(path, options...)
		if err == nil {
			expect.OK(t, q.Close())
		}
		expect.Fails(t, err, want, path)
		if after := folderOf(t, path); !maps.Equal(before, after) {
			t.Errorf("the folder has changed, and now holds %v", slices.Sorted(maps.Keys(after)))
		}
	}
}

func TestAFileThatIsNoQueueIsLeftAlone(t *testing.T) {
	for name, content := range map[string]string{
		"empty":      "",
		"short text": "hello\n",
		"long text":  strings.Repeat("hello\n", 10_000),
		"zeros":      strings.Repeat("\x00", 1<<16),
		"SQLite":     "SQLite format 3\x00\x10\x00\x01\x01" + strings.Repeat("\x00", 8172),
	} {
		t.Run(name, func(t *testing.T) {
			path := testqueue.Path(t)
			expect.OK(t, os.WriteFile(path, []byte(content), 0o600))
			expectRefusal(t, path, queue.ErrNotQueue)
		})
	}
	t.Run("another program's bbolt", func(t *testing.T) {
		path := testqueue.Path(t)
		editBolt(t, path, func(tx *bbolt.Tx) error {
			_, err := tx.CreateBucket([]byte("events"))
			return err
		})
		expectRefusal(t, path, queue.ErrNotQueue)
	})
	t.Run("folder", func(t *testing.T) {
		path := testqueue.Path(t)
		expect.OK(t, os.Mkdir(path, 0o700))
		expectRefusal(t, path, queue.ErrNotQueue)
	})
}

func TestATruncatedQueueIsLeftAlone(t *testing.T) {
	whole, page := testqueue.Path(t), os.Getpagesize()
	writeQueue(t, whole)
	content, err := os.ReadFile(whole)
	expect.OK(t, err)
	for _, size := range []int{page, page + page/2, 2 * page, 3 * page, 5*page + 1} {
		path := testqueue.Path(t)
		expect.OK(t, os.WriteFile(path, content[:size], 0o600))
		expectRefusal(t, path, queue.ErrDamaged)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	path := testqueue.Path(t)
	writeQueue(t, path)
	const key, format99 = "header", "\x91\x63"
	header := binary.BigEndian.AppendUint32([]byte(format99), crc32.Checksum([]byte(key+format99), crc32.MakeTable(crc32.Castagnoli)))
	editBolt(t, path, func(tx *bbolt.Tx) error { return tx.Bucket([]byte("rewindq")).Put([]byte(key), header) })
	expectRefusal(t, path, queue.ErrFormatTooNew)
}

func TestLookingForAMissingQueueCreatesNothing(t *testing.T) {
	expectRefusal(t, testqueue.Path(t), fs.ErrNotExist, queue.MustExist())
}

func TestAPathThatCannotHoldAQueueIsRefused(t *testing.T) {
	for path, want := range map[string]error{"": queue.ErrInvalid, filepath.Join(testqueue.Path(t), "q.db"): fs.ErrNotExist} {
		if _, err := queue.Open(path); !errors.Is(err, want) {
			t.Errorf("open %q: got %v, want %v", path, err, want)
		}
	}
}

func TestReadingChangesNothingOnDisk(t *testing.T) {
	source, path := testqueue.Path(t), testqueue.Path(t)
	writeQueue(t, source)
	expect.OK(t, os.Rename(source, path)) // The file alone is the whole queue.
	before := folderOf(t, path)
	q := testqueue.Open(t, path, queue.ReadOnly())
	if stats, err := q.Stats(t.Context()); err != nil || stats.Total() != 302 {
		t.Errorf("got %+v, %v", stats, err)
	}
	expect.OK(t, errors.Join(q.Verify(t.Context()), q.Close()))
	if !maps.Equal(before, folderOf(t, path)) {
		t.Error("the folder has changed")
	}
}

func TestANewQueueAndItsSideFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := testqueue.Path(t)
	testqueue.Open(t, path)
	for name := range folderOf(t, path) {
		info, err := os.Stat(filepath.Join(filepath.Dir(path), name))
		expect.OK(t, err)
		if info.Mode().Perm() != 0o600 || !strings.HasPrefix(name, "q.db") {
			t.Errorf("the folder holds %s with mode %s", name, info.Mode())
		}
	}
}
