package projection_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// TestScenarios plays each file of testdata, whose lines read "command => outcome".
// It does so twice: the second time, the state is restored from a checkpoint after every line.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scenarios", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) { play(t, path, func(*machine) {}) })
		t.Run(name+" with restarts", func(t *testing.T) { play(t, path, (*machine).restart) })
	}
}

func play(t *testing.T, path string, between func(*machine)) {
	text, err := os.ReadFile(path)
	ok(t, err)
	m := newMachine(t)
	for i, line := range strings.Split(string(text), "\n") {
		command, want, _ := strings.Cut(line, "=>")
		words := strings.Fields(command)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if got := m.run(words); got != strings.TrimSpace(want) {
			t.Fatalf("%s:%d: %s\n got %s\nwant%s", path, i+1, command, got, want)
		}
		between(m)
		m.compareWithReplay()
	}
}

var ok = expect.OK
