package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckDestination refuses a path, from [Resolve], at which no draft could be published,
// so that its caller fails before the work of writing one. It leaves any file there alone.
func CheckDestination(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return checkName(path)
	case err != nil:
		return Reason(err)
	case info.IsDir():
		return fmt.Errorf("%w, as a folder; name a file in it", fs.ErrExist)
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%w, as a link to a missing file; name its target, or remove it", fs.ErrExist)
	}
	return checkReplaceable(path, info)
}

// checkName tries the characters of path's name in a file of its own: exFAT, for one, refuses a colon.
func checkName(path string) error {
	draft, err := NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	const room = 200 // A name has up to 255 bytes, and the draft's comes first.
	name := filepath.Base(path)
	trial := draft.Path + "-" + strings.ToValidUTF8(name[max(0, len(name)-room):], "")
	if err := createEmpty(trial); err != nil {
		return fmt.Errorf("the file system of %s does not take the name %q (%w); choose another", filepath.Dir(path), name, Reason(err))
	}
	return os.Remove(trial)
}

// Resolve returns the one absolute name that all processes have for a file,
// whatever links they reach it by. The file need not exist, but its folder must.
func Resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		folder, name := filepath.Split(path)
		folder, err = filepath.EvalSymlinks(folder + ".")
		resolved = filepath.Join(folder, name)
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, Reason(err)
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here) // Or ".." would lead out of the wrong folder.
	}
	return filepath.Join(here, resolved), err
}
