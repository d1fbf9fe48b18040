package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

func explainCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "explain ID",
		Short: "Say why a job is in its state, and what would move it",
		Long: `Say why a job is in its state, and what would move it.

In JSON each finding has a code, such as not_due or no_worker, for programs.`,
		Example: `  rewindq explain 12
  rewindq explain 12 -o json | jq -r '.findings[].code'`,
		Args: needs("id"),
		RunE: a.lookAtJob(func(ctx context.Context, q *queue.Queue, id int64) error {
			explanation, err := q.Explain(ctx, id)
			if err != nil {
				return err
			}
			return a.print(explanation, func() { a.printExplanation(explanation) })
		}),
	}
}

func (a *app) printExplanation(e queue.Explanation) {
	a.out.Line(display.Bold.Textf("Job %d: %s", e.ID, e.Task), display.Text(" is "), stateSpan(e.State))
	for _, finding := range e.Findings {
		a.out.Line()
		a.out.Line(display.Text(finding.Why))
		if finding.Next != "" {
			a.out.Line(display.Bold.Text("Next: "), display.Text(finding.Next))
		}
	}
}
