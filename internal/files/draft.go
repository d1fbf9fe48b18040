// Package files publishes files whole and locks them between processes.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A Draft is a file under a temporary name. Whatever happens while it is
// written, its destination holds the old content or all of the new.
type Draft struct {
	Path    string // where to write
	dst     string
	release func()
}

// NewDraft creates an empty draft with mode 0600. It sits beside dst, because
// neither a link nor a rename can cross file systems. If the process dies before
// [Draft.Discard], [SweepDrafts] can remove it.
func NewDraft(dst string) (*Draft, error) {
	path, release, err := claimDraft(filepath.Dir(dst))
	if err == nil {
		err = createEmpty(path)
		if err == nil {
			return &Draft{Path: path, dst: dst, release: sync.OnceFunc(release)}, nil
		}
		release()
	}
	return nil, fmt.Errorf("create a file in %s: %w", filepath.Dir(dst), Reason(err))
}

// NewNamedDraft is [NewDraft] for a caller that holds a lock, and so can use a
// fixed name. It replaces what an interrupted predecessor left there.
func NewNamedDraft(path, dst string) (*Draft, error) {
	if err := CheckDestination(dst); err != nil {
		return nil, err
	}
	d := &Draft{Path: path, dst: dst, release: func() {}}
	d.Discard()
	if err := createEmpty(path); err != nil {
		return nil, err
	}
	return d, nil
}

func createEmpty(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// Create publishes the draft, or returns [fs.ErrExist] if its destination exists.
func (d *Draft) Create() error { return d.publish(placeNew) }

// Replace publishes the draft over whatever is at its destination.
func (d *Draft) Replace() error { return d.publish(os.Rename) }

// Discard removes the temporary name. It is harmless after publishing.
func (d *Draft) Discard() {
	_ = os.Remove(d.Path)
	d.release()
}

func (d *Draft) publish(place func(from, to string) error) error {
	if err := syncPath(d.Path, syncFlag); err != nil {
		return err
	}
	if err := place(d.Path, d.dst); err != nil {
		return err
	}
	return syncName(d.dst)
}

func syncPath(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Reason strips the operation and path from a file error, for a message that
// names the file in its own words.
func Reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// StillAt reports whether path leads to the file that info describes.
func StillAt(path string, info fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(info, now)
}
