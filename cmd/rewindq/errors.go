package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

const shownErrorGroups = 20

func errorsCommand(a *app) *cobra.Command {
	var filter queue.Filter
	var limit int
	cmd := &cobra.Command{
		Use:   "errors",
		Short: "Group failed attempts by task, cause and message",
		Long: `Group failed attempts by task, cause and message, largest group first.
Numbers, ids and mail addresses are masked, so that one fault makes one group.`,
		Example: `  rewindq errors --since 12h
  rewindq errors --state dead --task send_email -o json`,
		Args: needs(),
	}
	cmd.RunE = a.looking(func(ctx context.Context, q *queue.Queue) error {
		if !cmd.Flags().Changed("limit") && a.format != formatJSON {
			limit = shownErrorGroups
		}
		groups, err := withProgress("Reading the log", func(*display.Progress) ([]queue.ErrorGroup, error) {
			return q.Errors(ctx, queue.ErrorFilter{State: filter.State, Task: filter.Task, Queue: filter.Queue, Since: filter.Since})
		})
		if err != nil {
			return err
		}
		shown := groups
		if limit > 0 && limit < len(groups) {
			shown = groups[:limit]
		}
		return printAll(a, shown, func() { a.printErrorGroups(shown, len(groups), narrows(filter)) })
	})
	placeFlags(cmd, &filter)
	parsedFlag(cmd.Flags(), "since", "only attempts that failed at `TIME` or later", a.clock.Since, into(&filter.Since))
	parsedFlag(cmd.Flags(), "limit", "show the largest `N` groups; 0 shows all", parse.AtLeast(0), into(&limit))
	return cmd
}

// printErrorGroups gives each message a line of its own, since a table would clip what matters most.
func (a *app) printErrorGroups(groups []queue.ErrorGroup, total int, filtered bool) {
	switch {
	case total == 0 && filtered:
		a.out.Linef("No failed attempts match.")
		return
	case total == 0:
		a.out.Linef("No attempt has failed.")
		return
	}
	for _, group := range groups {
		a.out.Line(display.Bold.Text(group.Task+": "), display.Red.Text(group.Message))
		var fields display.Fields
		fields.AddSpan("  count", display.Textf("%s, %s dead (cause: %s)",
			words.Count(group.Count, "failed attempt"), words.Number(group.Dead), group.Cause))
		fields.AddSpan("  first", display.Textf("%s, event %d", words.Time(group.First), group.FirstSeq))
		fields.AddSpan("  last", display.Text(words.Time(group.Last)))
		fields.AddSpan("  sample", display.Textf("job %d: %s", group.SampleJob, group.SampleError))
		a.out.Fields(fields)
		a.out.Line()
	}
	if total > len(groups) {
		a.out.Linef("Showing the largest %d of %s: --limit 0 shows all.", len(groups), words.Count(total, "group"))
	}
	a.out.Linef("See a sample's whole story with: %s", a.suggest("replay", decimal(groups[0].SampleJob)))
}
