package main

import (
	"fmt"
	"io"
	"os"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
)

const stdinPath = "-"

// readInput reads a file that was named on the command line, and names it in an error.
func readInput[T any](path string, read func(io.Reader) (T, error)) (content T, err error) {
	file := os.Stdin
	if path != stdinPath {
		if file, err = os.Open(path); err != nil {
			return content, err
		}
		defer file.Close()
	}
	if !display.ScreenOf(file).Terminal { // A spinner would overwrite what is being typed.
		defer display.StartProgress("Reading " + inputName(path)).Stop()
	}
	if content, err = read(file); err != nil {
		return content, fmt.Errorf("%s: %w", inputName(path), err)
	}
	return content, nil
}

func inputName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return path
}
