package queue_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/mount"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

// fillQueue makes a queue of one job at path, and compacts it.
func fillQueue(ctx context.Context, path string) error {
	q, err := queue.Open(path, queue.WithLogger(nil))
	if err != nil {
		return err
	}
	defer q.Close()
	if _, err := q.Enqueue(ctx, "greet", struct{}{}); err != nil {
		return err
	}
	return q.Compact(ctx)
}

func withQueue(path string, use func(*queue.Queue) error) error {
	q, err := queue.Open(path, queue.ReadOnly())
	if err != nil {
		return err
	}
	return errors.Join(use(q), q.Close())
}

// copiers are the calls that copy the queue at source to a file that the caller names.
var copiers = map[string]func(ctx context.Context, source, path string) error{
	"backup": func(ctx context.Context, source, path string) error {
		return withQueue(source, func(q *queue.Queue) error { return q.Backup(ctx, path) })
	},
	"export": func(ctx context.Context, source, path string) error {
		return withQueue(source, func(q *queue.Queue) error {
			_, err := sqlexport.Export(ctx, q, path)
			return err
		})
	},
	"salvage": func(ctx context.Context, source, path string) error {
		_, err := queue.Salvage(ctx, source, path)
		return err
	},
}

func newSource(t *testing.T) string {
	source := filepath.Join(t.TempDir(), "q.db")
	expect.OK(t, fillQueue(t.Context(), source))
	return source
}

func TestEveryWritableFolderTakesEveryKindOfFile(t *testing.T) {
	source := newSource(t)
	for name, folder := range map[string]func(*testing.T) string{
		"the queue's own": func(*testing.T) string { return filepath.Dir(source) },
		"another":         (*testing.T).TempDir,
		"exFAT":           mount.ExFAT,
		"relative": func(t *testing.T) string {
			t.Chdir(t.TempDir())
			return "."
		},
		"a link in the queue's folder": func(t *testing.T) string {
			link := filepath.Join(filepath.Dir(source), "elsewhere")
			expect.OK(t, os.Symlink(t.TempDir(), link))
			return link
		},
		"beside a link's target": func(t *testing.T) string {
			target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
			expect.OK(t, errors.Join(os.Mkdir(target+"/a", 0o700), os.Mkdir(target+"/b", 0o700), os.Symlink(target+"/a", link)))
			return link + "/../b"
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, folder := t.Context(), folder(t)
			expect.OK(t, fillQueue(ctx, folder+"/new"))
			for name, copyTo := range copiers {
				expect.OK(t, copyTo(ctx, source, folder+"/"+name))
				if again := copyTo(ctx, source, folder+"/"+name); name == "salvage" {
					expect.Fails(t, again, fs.ErrExist)
				} else {
					expect.OK(t, again)
				}
			}
			for _, name := range []string{"new", "backup", "salvage"} {
				expect.OK(t, withQueue(folder+"/"+name, func(q *queue.Queue) error {
					_, err := q.Get(ctx, 1)
					return errors.Join(err, q.Verify(ctx))
				}))
			}
		})
	}
}

func TestALinkToAnEarlierBackupIsFollowed(t *testing.T) {
	source, target, link := newSource(t), filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "latest")
	expect.OK(t, errors.Join(copiers["backup"](t.Context(), source, target), os.Symlink(target, link)))
	expect.OK(t, errors.Join(fillQueue(t.Context(), source), copiers["backup"](t.Context(), source, link)))
	expect.OK(t, withQueue(target, func(q *queue.Queue) error {
		_, err := q.Get(t.Context(), 2)
		return err
	}))
}

// Each message below comes only from the check that precedes the copying.
func TestADestinationThatCannotWorkIsRefusedAtTheStart(t *testing.T) {
	source := newSource(t)
	refusedByAll := func(t *testing.T, path, why string) {
		for name, copyTo := range copiers {
			if err := copyTo(t.Context(), source, path); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%s: got %v, want %q", name, err, why)
			}
		}
	}
	t.Run("a long name", func(t *testing.T) {
		refusedByAll(t, filepath.Join(t.TempDir(), strings.Repeat("n", 256)), syscall.ENAMETOOLONG.Error())
	})
	t.Run("a folder", func(t *testing.T) { refusedByAll(t, t.TempDir(), "a folder") })
	t.Run("a link to nothing", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link")
		expect.OK(t, os.Symlink("missing", link))
		refusedByAll(t, link, "a link to a missing file")
	})
	t.Run("a colon on exFAT", func(t *testing.T) {
		refusedByAll(t, mount.ExFAT(t)+"/12:00.db", "does not take the name")
	})
	t.Run("a file that is mounted by itself", func(t *testing.T) {
		for _, name := range []string{"backup", "export"} {
			earlier := filepath.Join(t.TempDir(), name)
			expect.OK(t, copiers[name](t.Context(), source, earlier))
			expect.Fails(t, copiers[name](t.Context(), source, mount.File(t, earlier)), syscall.EBUSY, "mount its folder")
		}
		expect.Fails(t, fillQueue(t.Context(), mount.File(t, source)), syscall.EBUSY, "mount its folder")
	})
}
