// Package docs_test holds the README and the manual to what the code does.
package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

const root = "../../.."

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	expect.OK(t, err)
	return string(text)
}

// blocks returns the README's code blocks in a language.
func blocks(t *testing.T, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, "README.md"), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("the README has no %s block", language)
	}
	return found
}

func TestTheREADMEShowsTheFirstExample(t *testing.T) {
	_, code, _ := strings.Cut(read(t, "examples/first/main.go"), "\n")
	for _, block := range blocks(t, "go") {
		if block != code {
			t.Errorf("this differs from examples/first/main.go, and so is never compiled:\n%s", block)
		}
	}
}

// varying matches what differs from run to run: times, durations, the build, and the padding around them.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\d .*|[\d:]{8}\.\d+|[\d.]+(µs|ms|s)\b|build \S+| +`)

func TestTheREADMEsCommandsPrintItsTranscript(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a Unix shell")
	}
	home := t.TempDir()
	t.Setenv("GOBIN", home)
	t.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("REWINDQ_DB", "")
	var printed []byte
	for line := range strings.Lines(strings.Join(blocks(t, "sh"), "")) {
		if strings.HasPrefix(line, "go test ") { // That is what runs this.
			continue
		}
		command := exec.CommandContext(t.Context(), "sh", "-c", line)
		command.Dir = home
		if strings.HasPrefix(line, "go ") {
			command.Dir = root
		}
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s%v\n%s", line, err, out)
		}
		printed = append(printed, out...)
	}
	for _, transcript := range blocks(t, "text") {
		if !strings.Contains(varying.ReplaceAllString(string(printed), ""), varying.ReplaceAllString(transcript, "")) {
			t.Errorf("the README shows\n%s\nand its commands print\n%s", transcript, printed)
		}
	}
}
