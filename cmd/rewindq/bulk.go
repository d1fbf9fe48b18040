package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A selection is the jobs that --all and the filters name.
type selection struct {
	all, dryRun bool
	filter      queue.Filter
	options     []queue.BulkOption
}

func (s *selection) addTo(a *app, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.all, "all", false, "take every job that the filters match")
	a.filterFlags(cmd, &s.filter)
	cmd.Flags().BoolVar(&s.dryRun, "dry-run", false, "only count the jobs that --all would take")
	cmd.Args = s.checkArgs
}

// checkArgs accepts either ids, or --all with a filter.
func (s *selection) checkArgs(cmd *cobra.Command, ids []string) (err error) {
	switch {
	case s.all && len(ids) > 0:
		return fmt.Errorf("unexpected argument %q; give either ids or --all", ids[0])
	case s.all && !narrows(s.filter):
		return usageErrorf("--all needs a filter: --state, --task, --queue, --key, --search or --since")
	case s.all:
		return nil
	}
	err = needsAtLeast("id")(cmd, ids)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "all" {
			err = fmt.Errorf("--%s goes with --all", flag.Name)
		}
	})
	return err
}

type bulkOutcome struct {
	queue.BulkResult
	DryRun bool `json:"dry_run"`
}

func (c *control) runAll(ctx context.Context, q *queue.Queue) error {
	if c.dryRun {
		c.options = append(c.options, queue.DryRun())
	}
	result, failure := withProgress(c.doing, func(*display.Progress) (queue.BulkResult, error) {
		return c.applyAll(q, ctx, c.filter, c.options...)
	})
	if failure != nil && result.Jobs+result.Conflicts == 0 {
		return failure
	}
	verb := c.done
	if c.dryRun {
		verb = "Would " + c.verb
	}
	if err := c.print(bulkOutcome{result, c.dryRun}, func() { c.out.Linef("%s %s", verb, words.Count(result.Jobs, "job")) }); err != nil {
		return err
	}
	c.out.Flush()
	for _, reason := range result.Reasons {
		c.say(display.Red.Text("rewindq: "), display.Text(reason))
	}
	if failure == nil && result.Conflicts > 0 {
		return fmt.Errorf("%s could not be retried", words.Count(result.Conflicts, "job"))
	}
	return failure
}
