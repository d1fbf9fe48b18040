//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestServePrintsWhatItsPageShows(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the examples need curl")
	}
	f := newServerFolder(t)
	var script, want strings.Builder
	for line := range strings.Lines(regexp.MustCompile("(?s)```console\n(.*?)```").FindStringSubmatch(string(readFile(t, "../../docs/http.md")))[1]) {
		if command, found := strings.CutPrefix(line, "$ "); found {
			script.WriteString(command)
		} else {
			want.WriteString(line)
		}
	}
	news, stop := f.serve()
	defer stop(os.Interrupt)
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script.String())
	shell.Env = append([]string{"REWINDQ_DB=" + news.URL, "REWINDQ_TOKEN=" + news.Token}, f.env...)
	if got, err := shell.CombinedOutput(); err != nil || string(got) != want.String() {
		t.Errorf("the examples ended with %v and printed\n%s\nnot\n%s", err, got, &want)
	}
}
