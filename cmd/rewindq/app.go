package main

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
)

// app is what all commands share.
type app struct {
	dbFlag string
	format format
	clock  parse.Clock
	out    *display.Printer // results
	log    *display.Printer // logs and errors

	// onSecondInterrupt, if set, is called in place of ending the process.
	onSecondInterrupt func()
	// running is set once the command line has been accepted.
	running bool
}

func newApp() *app {
	return &app{
		clock: parse.Clock(time.Now()),
		out:   display.NewPrinter(os.Stdout, display.ScreenOf(os.Stdout)),
		log:   display.NewPrinter(os.Stderr, display.ScreenOf(os.Stderr)),
	}
}

func (a *app) db() string { return cmp.Or(a.dbFlag, os.Getenv("REWINDQ_DB"), "rewindq.db") }

func (a *app) isRemote() bool { return strings.Contains(a.db(), "://") }

type runFunc = func(*cobra.Command, []string) error

// action makes the RunE of a command. Any error that comes before it is wrong usage.
func (a *app) action(run func(ctx context.Context, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		a.running = true
		return run(cmd.Context(), args)
	}
}

// suggest writes a command that can be pasted to act on the same queue.
func (a *app) suggest(words ...string) string {
	line := []string{"rewindq"}
	if a.dbFlag != "" {
		line = append(line, "--db", shellWord(a.dbFlag))
	}
	for _, word := range words {
		line = append(line, shellWord(word))
	}
	return strings.Join(line, " ")
}

var plainWord = regexp.MustCompile(`^[\w./:=,@+-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
