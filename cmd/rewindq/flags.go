package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
)

// parsedFlag adds a flag whose value is read and handed to use each time that it
// is given. A word of usage in backquotes names the value in the help.
func parsedFlag[T any](flags *pflag.FlagSet, name, usage string, read func(string) (T, error), use func(T)) {
	flags.Func(name, usage, setter(read, use))
}

func setter[T any](read func(string) (T, error), use func(T)) func(string) error {
	return func(text string) error {
		value, err := read(text)
		if err == nil {
			use(value)
		}
		return err
	}
}

// into uses a flag's value by storing it.
func into[T any](target *T) func(T) { return func(value T) { *target = value } }

// asOption uses a flag's value by making an option of the library from it.
func asOption[T, O any](options *[]O, option func(T) O) func(T) {
	return func(value T) { *options = append(*options, option(value)) }
}

// offer makes the shell complete a flag with its choices.
func offer[T ~string](cmd *cobra.Command, flag string, choices []T) {
	complete := cobra.FixedCompletions(parse.Words(choices), cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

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

func jobID(arg string) (int64, error) { return argument("id", arg, parse.ID) }
