package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// rewordFlagError makes an error of pflag read like that of an argument, with a next step.
func rewordFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("invalid --%s %q: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		value, _ := pflag.UnquoteUsage(bare.GetFlag())
		return fmt.Errorf("the value is missing; the form is: --%s %s", bare.GetFlag().Name, value)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	switch {
	case !ok:
		return err
	case unknown.GetSpecifiedShortnames() != "":
		return unknownShorthand(cmd, unknown.GetSpecifiedShortnames())
	}
	return fmt.Errorf("unknown flag --%s%s", unknown.GetSpecifiedName(), suggestFlags(cmd, unknown.GetSpecifiedName()))
}

func unknownShorthand(cmd *cobra.Command, word string) error {
	if name, _, _ := strings.Cut(word, "="); cmd.Flags().Lookup(name) != nil {
		return fmt.Errorf("unknown flag -%s; write it with two dashes, as --%[1]s", name)
	}
	if strings.Contains(cmd.Use, "ARG") {
		return fmt.Errorf("unknown flag -%s; if it is an ARG, put -- before it, after all flags", word)
	}
	return fmt.Errorf("unknown flag -%s", word)
}

// suggestFlags has cobra match flags as it does misspelt commands.
func suggestFlags(cmd *cobra.Command, typed string) string {
	if typed == string(formatJSON) || typed == "format" {
		return "; did you mean -o json?"
	}
	names := &cobra.Command{SuggestionsMinimumDistance: 2}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		names.AddCommand(&cobra.Command{Use: flag.Name, Run: func(*cobra.Command, []string) {}})
	})
	if near := names.SuggestionsFor(typed); len(near) > 0 {
		return "; did you mean --" + strings.Join(near, " or --") + "?"
	}
	return ""
}
