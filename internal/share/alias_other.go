//go:build !linux

package share

import (
	"os"
	"path/filepath"
)

// withAlias names path by a symbolic link in a private temporary folder.
func withAlias(path string, f func(name string) error) error {
	dir, err := os.MkdirTemp("", "rq")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	alias := filepath.Join(dir, "a")
	if err := os.Symlink(path, alias); err != nil {
		return err
	}
	return f(alias)
}
