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
)

func newModel(t *testing.T) (model, lockPath string) {
	model = filepath.Join(t.TempDir(), "q.db")
	ok(t, os.WriteFile(model, nil, 0o600))
	return model, model + ".lock"
}

func TestALockIsHeldUntilItIsReleasedOrRemoved(t *testing.T) {
	model, path := newModel(t)
	lock, err := files.CreateLock(path, model)
	ok(t, err)
	if _, err := files.TryLock(path); !errors.Is(err, files.ErrHeld) {
		t.Errorf("while held: got %v", err)
	}
	lock.Release()
	lock, err = files.TryLock(path)
	ok(t, err)
	lock.Remove()
	if _, err := files.TryLock(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("once removed: got %v", err)
	}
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
