package props_test

import (
	"errors"
	"os"

	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// An image is the contents of a queue's files. Those that do not exist are nil.
type image struct{ file, tail, rewrite []byte }

func (i *image) parts(path string) map[string]*[]byte {
	return map[string]*[]byte{path: &i.file, path + wal.Suffix: &i.tail, path + engine.RewriteSuffix: &i.rewrite}
}

func readImage(path string) (i image) {
	for name, contents := range i.parts(path) {
		*contents, _ = os.ReadFile(name) // The next open misses any that matters.
	}
	return i
}

func (i *image) write(path string) (err error) {
	for name, contents := range i.parts(path) {
		err = errors.Join(err, os.RemoveAll(name))
		if *contents != nil {
			err = errors.Join(err, os.WriteFile(name, *contents, 0o600))
		}
	}
	return err
}

func overwrite(path string, at int, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, int64(at))
	return errors.Join(err, file.Close())
}
