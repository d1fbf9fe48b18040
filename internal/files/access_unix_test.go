//go:build unix

package files_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestANewLockTakesItsModelsAccess(t *testing.T) {
	model, path := newModel(t)
	expect.OK(t, os.Chmod(model, 0o660))
	if os.Geteuid() == 0 {
		expect.OK(t, os.Chown(model, 1234, 5678))
	}
	lock, err := files.CreateLock(path, model)
	expect.OK(t, err)
	defer lock.Release()
	var got, want syscall.Stat_t
	expect.OK(t, syscall.Stat(path, &got))
	expect.OK(t, syscall.Stat(model, &want))
	if got.Mode != want.Mode || got.Uid != want.Uid || got.Gid != want.Gid {
		t.Errorf("got %o %d:%d, want %o %d:%d", got.Mode, got.Uid, got.Gid, want.Mode, want.Uid, want.Gid)
	}
}

func TestALockKnowsThatItsFileWasReplaced(t *testing.T) {
	model, path := newModel(t)
	lock, err := files.CreateLock(path, model)
	expect.OK(t, err)
	defer lock.Release()
	expect.OK(t, os.Rename(model, path))
	if lock.Intact() {
		t.Error("the lock counts as intact")
	}
}
