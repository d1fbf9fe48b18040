package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// commandFolder holds the built command, where any user can run it.
var commandFolder string

// Command prepares to run rewindq, which is built once for all tests of a package. They must run through [Main].
func Command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program, err := buildCommand()
	expect.OK(t, err)
	return exec.Command(program, args...)
}

var buildCommand = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	if err := visitSources(root); err != nil {
		return "", err
	}
	commandFolder, err = os.MkdirTemp("", "rewindq-command-")
	if err != nil {
		return "", err
	}
	program := filepath.Join(commandFolder, "rewindq")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./cmd/rewindq")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the command: %w\n%s", err, output)
	}
	return program, errors.Join(os.Chmod(commandFolder, 0o755), os.Chmod(program, 0o755))
})

// visitSources reads each folder, because the cache of test results knows only the files that a test has looked at.
func visitSources(root string) error {
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		return err
	})
}

func removeCommand() {
	_ = os.RemoveAll(commandFolder) // It is a temporary folder, or none.
}
