// Package share lets any number of processes use one queue file, which bbolt
// gives to only one.
//
// Whoever wins a lock file is the owner: it runs the engine and serves it on a
// Unix socket beside the file. Everyone else is a guest, and becomes the owner
// if it finds none. A read-only link reads the file itself, and is the owner
// only for the length of a call that writers keep overtaking.
package share

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store"
)

// Open returns a backend for the queue at path, and sets config.Path or config.URL.
func Open(path string, config *backend.Config) (backend.Backend, error) {
	var err error
	l := newLink(config)
	if isURL(path) {
		l.servers, err = parseURLs(path)
		if err == nil {
			config.URL = l.servers[0]
		}
	} else {
		config.Path, err = locate(path, !config.ReadOnly && !config.MustExist)
	}
	if err != nil {
		return nil, err
	}
	if _, err := l.route(context.Background()); err != nil {
		return nil, err
	}
	return l, nil
}

// locate returns the resolved path of a queue's file, having created it if asked to.
func locate(path string, create bool) (string, error) {
	if path == "" {
		return "", errs.Invalid("the queue's path is empty")
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if !create {
			return "", errs.Refuse(fs.ErrNotExist, "there is no queue at that path")
		}
		if target, err := os.Readlink(path); err == nil { // A link to a queue that is yet to be made.
			if !filepath.IsAbs(target) {
				target = filepath.Dir(path) + string(filepath.Separator) + target
			}
			return locate(target, create)
		}
		if err := store.Create(path); err != nil {
			return "", err
		}
	}
	return files.Resolve(path)
}
