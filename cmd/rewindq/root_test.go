package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestEveryCommandHasAnExampleAndIsDocumented(t *testing.T) {
	reference := string(readFile(t, "../../docs/cli.md"))
	for _, cmd := range rootCommand(newApp()).Commands() {
		if cmd.Name() == "help" {
			continue
		}
		if !strings.Contains(cmd.Example, "rewindq "+cmd.Name()) {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
		if !strings.Contains(reference, "| `"+cmd.Name()) {
			t.Errorf("docs/cli.md does not list %s", cmd.Name())
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	reference := string(readFile(t, "../../docs/cli.md")) + string(readFile(t, "../../docs/cluster.md"))
	for commands := []*cobra.Command{rootCommand(newApp())}; len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		commands = append(commands, cmd.Commands()...)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile(`--` + flag.Name + `[^\w-]`).MatchString(reference) {
				t.Errorf("the docs do not name --%s of %s", flag.Name, cmd.CommandPath())
			}
		})
	}
}
