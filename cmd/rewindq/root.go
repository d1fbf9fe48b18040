package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
)

func rootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "rewindq",
		Long: `rewindq is a job queue in one file that remembers every change to every job.

Exit status: 0 done, 1 failed, 2 wrong usage.`,
		Example: `  rewindq enqueue greet --kw name=Ada
  rewindq work --exec 'greet=cat' --drain
  rewindq replay 1`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Run jobs:",
		enqueueCommand(a),
		workCommand(a),
		retryCommand(a),
		cancelCommand(a),
		serveCommand(a),
	)
	addGroup(root, "Set the rules:",
		pauseCommand(a),
		resumeCommand(a),
		limitCommand(a),
		scheduleCommand(a),
		schemaCommand(a),
	)
	addGroup(root, "See what happened:",
		listCommand(a),
		showCommand(a),
		replayCommand(a),
		explainCommand(a),
		errorsCommand(a),
		rerunCommand(a),
		statsCommand(a),
		eventsCommand(a),
		workersCommand(a),
	)
	addGroup(root, "Look after the file:",
		exportCommand(a),
		backupCommand(a),
		verifyCommand(a),
		rebuildCommand(a),
		salvageCommand(a),
		pruneCommand(a),
		retentionCommand(a),
		compactCommand(a),
	)
	root.AddCommand(versionCommand(a), completionCommand(a))

	global := root.PersistentFlags()
	parsedFlag(global, "db", "use `PATH|URL` (default $REWINDQ_DB, or rewindq.db)", parse.Text, into(&a.dbFlag))
	global.FuncP("output", "o", "print results in `FORMAT`: table (default) or json", setter(parse.OneOf(formats), into(&a.format)))
	offer(root, "output", formats)

	hideSwitchValues(root)
	root.SetFlagErrorFunc(rewordFlagError)
	refuseUnknownHelp(root)

	showVersion := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(*cobra.Command, []string) error {
		if *showVersion {
			return a.printVersion()
		}
		return root.Help()
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		cmd.Flags().SortFlags = false
		root.AddCommand(cmd)
	}
}

// refuseUnknownHelp makes help for no command wrong usage. Cobra would take it for success.
func refuseUnknownHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		found, rest, err := root.Find(args)
		if err == nil && len(rest) > 0 {
			err = fmt.Errorf("unknown command %q for %q", rest[0], found.CommandPath())
		}
		return err
	}
}

// hideSwitchValues makes the help list a switch as --wait, not --wait[=true|false].
func hideSwitchValues(root *cobra.Command) {
	const values = "[=true|false]"
	cobra.AddTemplateFunc("hideSwitchValues", func(usages string) string {
		return strings.ReplaceAll(usages, values, strings.Repeat(" ", len(values)))
	})
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsages | hideSwitchValues"))
}
