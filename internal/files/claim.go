package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A draft's name is claimed by a lock on a file beside it, which is made first and
// removed last. The draft itself cannot hold the lock, because databases take their own.
const (
	draftPrefix = ".rewindq-draft-"
	claimSuffix = ".lock"
)

var claimName = regexp.MustCompile(`^\.rewindq-draft-[A-Z2-7]{26}\.lock$`)

// claimDraft returns a new name in folder, which [SweepDrafts] spares until release is called.
func claimDraft(folder string) (path string, release func(), err error) {
	for {
		path := filepath.Join(folder, draftPrefix+rand.Text()[:26])
		if err := createEmpty(path + claimSuffix); err != nil {
			return "", nil, err
		}
		switch lock, err := TryLock(path + claimSuffix); {
		case err == nil:
			return path, lock.Remove, nil
		case !errors.Is(err, ErrHeld) && !errors.Is(err, fs.ErrNotExist): // Where we cannot lock, nor can a sweep.
			return path, func() { _ = os.Remove(path + claimSuffix) }, nil
		}
		// A sweep came between the two steps.
	}
}

// SweepDrafts removes the drafts in folder whose processes have died, with the side
// files that databases gave them. What it cannot remove, it leaves.
func SweepDrafts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !claimName.MatchString(entry.Name()) {
			continue
		}
		if lock, err := TryLock(filepath.Join(folder, entry.Name())); err == nil {
			removeClaimed(folder, entry.Name())
			lock.Remove()
		}
	}
}

// removeClaimed lists the folder afresh, because the draft's process may only just have died.
func removeClaimed(folder, claim string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); name != claim && strings.HasPrefix(name, strings.TrimSuffix(claim, claimSuffix)) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}
