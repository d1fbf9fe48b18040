package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
)

// completionCommand replaces cobra's own, which takes an unknown shell for success.
func completionCommand(a *app) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	cmd := &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a completion script for bash, zsh, fish or powershell",
		Example: `  source <(rewindq completion bash)
  rewindq completion fish > ~/.config/fish/completions/rewindq.fish`,
		Args:      needs("shell"),
		ValidArgs: shells,
	}
	cmd.RunE = a.action(func(_ context.Context, args []string) error {
		switch shell, err := parse.OneOf(shells)(args[0]); shell {
		case "bash":
			return cmd.Root().GenBashCompletionV2(os.Stdout, true)
		case "zsh":
			return cmd.Root().GenZshCompletion(os.Stdout)
		case "fish":
			return cmd.Root().GenFishCompletion(os.Stdout, true)
		case "powershell":
			return cmd.Root().GenPowerShellCompletionWithDesc(os.Stdout)
		default:
			return usageErrorf("unknown shell %q: %w", args[0], err)
		}
	})
	return cmd
}
