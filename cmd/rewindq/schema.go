package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/payloads"
	"github.com/rewindq/rewindq/queue"
)

type taskSchema struct {
	Task   string          `json:"task"`
	Schema json.RawMessage `json:"schema"`
}

func schemaCommand(a *app) *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "schema TASK [FILE]",
		Short: "Show or set the JSON Schema of a task's payloads",
		Long: `Set the JSON Schema that a task's payloads must fit from now on, whoever enqueues
them. FILE can be - for standard input. Without FILE, the schema is shown.

A schema can refer only to its own parts, never to a file or a URL.`,
		Example: `  rewindq schema send_email email.schema.json
  rewindq schema send_email
  rewindq schema send_email --remove`,
		Args: cobra.MatchAll(needsAtLeast("task"), upTo(2)),
		RunE: a.action(func(ctx context.Context, args []string) error {
			task, err := argument("task", args[0], parse.Name("task name"))
			switch {
			case err != nil:
				return err
			case remove && len(args) > 1:
				return usageErrorf("give either a FILE or --remove")
			case remove:
				return a.change(ctx, func(ctx context.Context, q *queue.Queue) error { return a.removeSchema(ctx, q, task) })
			case len(args) == 1:
				return a.look(ctx, func(ctx context.Context, q *queue.Queue) error { return a.showSchema(ctx, q, task) })
			}
			schema, err := readInput(args[1], payloads.ReadSchema)
			if err != nil {
				return exitError{err, exitFailed}
			}
			return a.open(ctx, a.setSchema(taskSchema{task, schema}))
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "remove the schema, so that any payload will do")
	return cmd
}

func (a *app) setSchema(set taskSchema) queueUse {
	return func(ctx context.Context, q *queue.Queue) error {
		if err := q.SetSchema(ctx, set.Task, set.Schema); err != nil {
			return err
		}
		settings, err := q.Settings(ctx)
		if err != nil {
			return err
		}
		for _, s := range settings.Schedules {
			if s.Task == set.Task && s.Held != "" {
				a.remark("Schedule %s is held until you change it: %s", s.Name, s.Held)
			}
		}
		return a.print(set, func() { a.out.Linef("Set the schema of %s", set.Task) })
	}
}

func (a *app) removeSchema(ctx context.Context, q *queue.Queue, task string) error {
	before, err := q.Settings(ctx)
	if err != nil {
		return err
	}
	if err := q.SetSchema(ctx, task, nil); err != nil {
		return err
	}
	return a.print(taskSchema{Task: task}, func() {
		if before.Schemas[task] != nil {
			a.out.Linef("Removed the schema of %s", task)
		} else {
			a.out.Linef("Task %s had no schema", task)
		}
	})
}

func (a *app) showSchema(ctx context.Context, q *queue.Queue, task string) error {
	settings, err := q.Settings(ctx)
	if err != nil {
		return err
	}
	schema := settings.Schemas[task]
	if schema == nil {
		return fmt.Errorf("task %q has no schema\nSet one with: %s", task, a.suggest("schema", task, "FILE"))
	}
	return a.print(taskSchema{task, schema}, func() { a.out.Block(display.Plain, readableJSON(schema)) })
}
