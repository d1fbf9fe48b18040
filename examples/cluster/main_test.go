package main

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestJobsOutliveTheLeader(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "run", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	story := regexp.MustCompile(`(?s)enqueued job 2\nstopping the leader.*enqueued job 4\njob 1: hello, Ada\n.*job 4: hello, Barbara\n$`)
	if !story.Match(out) {
		t.Errorf("the output does not tell of four jobs and a change of leader:\n%s", out)
	}
}
