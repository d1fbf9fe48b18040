package main

import (
	"strings"
	"testing"
)

func TestEveryCommandHasAnExampleAndIsDocumented(t *testing.T) {
	reference := string(readFile(t, "../../docs/cli.md"))
	for _, cmd := range rootCommand(newApp()).Commands() {
		if !strings.Contains(cmd.Example, "rewindq "+cmd.Name()) {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
		if !strings.Contains(reference, "| `"+cmd.Name()) {
			t.Errorf("docs/cli.md does not list %s", cmd.Name())
		}
	}
}
