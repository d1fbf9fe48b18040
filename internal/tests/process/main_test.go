//go:build linux

package process_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var (
	killsFlag = flag.Int("kills", 40, "how many processes the random run kills")
	seedFlag  = flag.Uint64("seed", 0, "the seed of the random tests; 0 picks one")
)

// programFolder holds the built command, where any user can run it.
var programFolder string

func TestMain(m *testing.M) {
	if encoded, isChild := os.LookupEnv(partVariable); isChild {
		play(encoded)
		return
	}
	// Most of these tests only wait, so one per core would be far too few.
	must(flag.Set("test.parallel", "12"))
	var err error
	programFolder, err = os.MkdirTemp("", "rewindq-program-")
	must(err)
	defer os.RemoveAll(programFolder)
	must(os.Chmod(programFolder, 0o755))
	m.Run()
}

var buildProgram = sync.OnceValues(func() (string, error) {
	// The cache of test results knows only the files that the test itself looked at.
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == ".git" {
			return filepath.SkipDir
		}
		return err
	})
	if err != nil {
		return "", err
	}
	program := filepath.Join(programFolder, "rewindq")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "../../../cmd/rewindq")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the command: %w\n%s", err, output)
	}
	return program, os.Chmod(program, 0o755)
})
