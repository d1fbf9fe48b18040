package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/files"
)

const stdinPath = "-"

// readInput reads a file that was named on the command line, and names it in an error.
func readInput[T any](path string, read func(io.Reader) (T, error)) (content T, err error) {
	file := os.Stdin
	if path != stdinPath {
		file, err = os.Open(path)
		if err != nil {
			return content, unreadable(path, err)
		}
		defer file.Close()
	}
	if !display.ScreenOf(file).Terminal { // A spinner would overwrite what is being typed.
		defer display.StartProgress("Reading " + inputName(path)).Stop()
	}
	content, err = read(file)
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		return content, unreadable(path, err)
	} else if err != nil {
		return content, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return content, nil
}

func unreadable(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w; name a file of JSON, or - for standard input", inputName(path), files.Reason(err))
}

func inputName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}
