package files_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func newModel(t *testing.T) (model, lockPath string) {
	model = filepath.Join(t.TempDir(), "q.db")
	expect.OK(t, os.WriteFile(model, nil, 0o600))
	return model, model + ".lock"
}

func TestALockIsHeldUntilItIsReleasedOrRemoved(t *testing.T) {
	model, path := newModel(t)
	lock, err := files.CreateLock(path, model)
	expect.OK(t, err)
	expect.Fails(t, expect.ErrorOf(files.TryLock(path)), files.ErrHeld)
	lock.Release()
	lock, err = files.TryLock(path)
	expect.OK(t, err)
	lock.Remove()
	expect.Fails(t, expect.ErrorOf(files.TryLock(path)), fs.ErrNotExist)
}

func TestRivalsNeverHoldALockTogether(t *testing.T) {
	model, path := newModel(t)
	var holders atomic.Int32
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			for won := 0; won < 50; {
				lock, err := files.CreateLock(path, model)
				if errors.Is(err, files.ErrHeld) {
					continue
				}
				if err != nil {
					t.Error(err)
					return
				}
				won++
				if holders.Add(1) != 1 || !lock.Intact() {
					t.Error("the lock has two holders")
				}
				holders.Add(-1)
				lock.Remove()
			}
		})
	}
	rivals.Wait()
}
