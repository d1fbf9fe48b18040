package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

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
