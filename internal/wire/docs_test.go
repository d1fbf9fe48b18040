package wire_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

func protocolPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/protocol.md")
	expect.OK(t, err)
	return string(page)
}

func TestThePageNamesEveryCallAndErrorCode(t *testing.T) {
	page := protocolPage(t)
	described, codes, _ := strings.Cut(page, "\n## Errors\n")
	for name := range calls.ByName {
		if !regexp.MustCompile("(?m)^(\\| )?`" + name + "` ").MatchString(described) {
			t.Errorf("no row or paragraph begins with the call %s", name)
		}
	}
	for _, code := range wire.Codes() {
		expect.Contains(t, codes, fmt.Sprintf("| `%s` | %d |", code.Name, code.Status))
	}
}

func TestThePagesExamplesPrintWhatItShows(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the examples need curl and a Unix shell")
	}
	var script, want strings.Builder
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(protocolPage(t), -1) {
		for line := range strings.Lines(block[1]) {
			if command, found := strings.CutPrefix(line, "$ "); found {
				script.WriteString(command)
			} else {
				want.WriteString(line)
			}
		}
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script.String())
	shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "no_proxy=rewindq")
	q, err := queue.Open(filepath.Join(shell.Dir, "rewindq.db"))
	expect.OK(t, err)
	defer q.Close()
	got, err := shell.CombinedOutput()
	varying := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|"seed":\d+|"uid":"[\w-]{36}"`)
	if err != nil || want.Len() == 0 || varying.ReplaceAllString(string(got), "") != varying.ReplaceAllString(want.String(), "") {
		t.Errorf("the examples ended with %v and printed\n%s\nnot\n%s", err, got, &want)
	}
}
