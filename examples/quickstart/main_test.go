package main

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestItRetriesAJobAndPrintsItsReplay(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "run", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	story := regexp.MustCompile(`(?s)job 3: sent.*job 2: sent.*Replay of job 2:.*enqueued.*claimed.*failed.*connection refused.*retried.*attempt 2.*succeeded`)
	if !story.Match(out) {
		t.Errorf("the output does not tell of a failure, a retry and a success:\n%s", out)
	}
}
