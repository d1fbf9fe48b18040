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

// notBoth refuses a command line that has both flags.
func notBoth(one, other string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed(one) && cmd.Flags().Changed(other) {
			return fmt.Errorf("give either --%s or --%s", one, other)
		}
		return nil
	}
}

// bothOrNeither refuses a command line that has only one of the flags.
func bothOrNeither(one, other string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed(one) != cmd.Flags().Changed(other) {
			return fmt.Errorf("--%s and --%s go together; give both", one, other)
		}
		return nil
	}
}
