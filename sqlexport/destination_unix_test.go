//go:build unix

package sqlexport_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/sqlexport"
)

func TestExportIsPrivateUntilItsOwnerSharesIt(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	wantAccess := func(mode fs.FileMode, owner int) {
		t.Helper()
		info := expect.Must(os.Stat(path))
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != mode || uid != owner {
			t.Errorf("got %v of user %d, want %v of user %d", info.Mode(), uid, mode, owner)
		}
	}
	export(t, q, path)
	owner := os.Getuid()
	wantAccess(0o600, owner)
	if owner == 0 { // Only root can give a file away.
		owner = 4321
		expect.OK(t, os.Chown(path, owner, owner))
	}
	expect.OK(t, os.Chmod(path, 0o640))
	export(t, q, path)
	wantAccess(0o640, owner)
}

func TestNamesThatMeanSomethingToSQLite(t *testing.T) {
	q := testqueue.Open(t, testqueue.Path(t))
	for _, name := range []string{"a?mode=memory", "a#b", "100%41", "a b'é", ":memory:", "file:a"} {
		dir := filepath.Join(t.TempDir(), name)
		expect.OK(t, os.Mkdir(dir, 0o700))
		t.Chdir(dir)
		path := filepath.Join(dir, name)
		export(t, q, name)
		export(t, q, name)
		addChores(q, 1)
		stop := follow(t, q, name)
		awaitCurrent(t, q, path)
		stop()
		wantFaithful(t, q, path)
		wantAlone(t, path)
		wantAlone(t, dir)
	}
}

func TestLinksLeadToTheirTargets(t *testing.T) {
	t.Parallel()
	q, target, link := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t), testqueue.Path(t)
	expect.OK(t, os.Symlink(target, link))
	defer untouched(t, link)()
	wantRefused(t, link, sqlexport.ErrNotExport)

	expect.OK(t, os.WriteFile(target, []byte("notes"), 0o600))
	wantRefused(t, link, sqlexport.ErrNotExport)
	expect.OK(t, os.Remove(target))

	export(t, q, target)
	addChores(q, 1)
	export(t, q, link)
	wantAnswer(t, target, `SELECT count(*) FROM jobs`, "1")

	addChores(q, 1)
	follow(t, q, target)
	awaitCurrent(t, q, target)
	wantRefused(t, link, sqlexport.ErrBusy)
}

func TestANamedPipeIsNotOpened(t *testing.T) {
	t.Parallel()
	path := testqueue.Path(t)
	expect.OK(t, syscall.Mkfifo(path, 0o600))
	wantRefused(t, path, sqlexport.ErrNotExport)
}

func TestFollowEndsWhenItsFileIsDeleted(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	ended := make(chan error)
	go func() { ended <- refusal(t, q, path) }()
	addChores(q, 1)
	awaitCurrent(t, q, path)
	addChores(q, 1) // Only a follower that has opened the file can add this.
	awaitCurrent(t, q, path)
	expect.OK(t, os.Remove(path))
	addChores(q, 1)
	expect.Says(t, <-ended, "deleted or replaced")
}
