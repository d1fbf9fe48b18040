package main

import (
	"context"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

type backedUp struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the queue to a file while it runs",
		Long: `Copy the queue to a file while it runs. The copy is a queue: to restore it, use it.

It appears whole or not at all. It replaces an earlier backup of the same queue,
and never any other file.`,
		Example: `  rewindq backup nightly.db
  rewindq --db nightly.db verify`,
		Args: needs("file"),
		RunE: a.onDestination(func(ctx context.Context, path string) error {
			return a.look(ctx, func(ctx context.Context, q *queue.Queue) error { return a.backup(ctx, q, path) })
		}),
	}
}

func (a *app) backup(ctx context.Context, q *queue.Queue, path string) error {
	file, err := withProgress("Backing up", func(*display.Progress) (fs.FileInfo, error) {
		if err := q.Backup(ctx, path); err != nil {
			return nil, err
		}
		return os.Stat(path)
	})
	if err != nil {
		return err
	}
	return a.print(backedUp{path, file.Size()}, func() { a.out.Linef("Backed up to %s (%s)", path, words.Bytes(file.Size())) })
}
