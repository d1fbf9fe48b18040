package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
)

// needs accepts one argument for each of the names.
func needs(names ...string) cobra.PositionalArgs {
	return cobra.MatchAll(needsAtLeast(names...), upTo(len(names)))
}

// upTo accepts at most n arguments.
func upTo(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return fmt.Errorf("unexpected argument %q; the form is: %s", args[n], cmd.UseLine())
		}
		return nil
	}
}

// needsAtLeast accepts one argument for each of the names, and any more.
func needsAtLeast(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("the %s is missing; the form is: %s", names[len(args)], cmd.UseLine())
		}
		return nil
	}
}

// argument reads a positional argument as parsedFlag reads a flag.
func argument[T any](name, text string, read func(string) (T, error)) (T, error) {
	value, err := read(text)
	if err != nil {
		return value, usageErrorf("invalid %s %q: %w", name, text, err)
	}
	return value, nil
}

// actionOn is [app.action] for a command that has one argument.
func actionOn[T any](a *app, name string, read func(string) (T, error), run func(context.Context, T) error) runFunc {
	return a.action(func(ctx context.Context, args []string) error {
		value, err := argument(name, args[0], read)
		if err != nil {
			return err
		}
		return run(ctx, value)
	})
}

func (a *app) onJob(run func(ctx context.Context, id int64) error) runFunc {
	return actionOn(a, "id", parse.ID, run)
}

func (a *app) onQueue(run func(ctx context.Context, name string) error) runFunc {
	return actionOn(a, "queue", parse.Name("queue name"), run)
}

// onDestination is the action of a command that writes the file which its argument names.
func (a *app) onDestination(run func(ctx context.Context, path string) error) runFunc {
	return actionOn(a, "file", parse.Destination, func(ctx context.Context, path string) error {
		folder, _ := filepath.Split(path) // Dir would clean the path, and so misread a .. after a link.
		if _, err := os.Stat(folder + "."); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot write %s: there is no folder %s; create it, or choose another path", path, folder)
		}
		a.onSecondInterrupt = func() {} // Dying at once would leave the draft behind.
		return run(ctx, path)
	})
}
