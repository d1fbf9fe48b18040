package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"

	"github.com/rewindq/rewindq/queue"
)

// A queueUse is a command's work on an open queue. An interrupt ends its context.
type queueUse func(ctx context.Context, q *queue.Queue) error

// serverAddress is HOST:PORT. Taken for a path, it would put jobs where no worker looks.
var serverAddress = regexp.MustCompile(`^[^/\\]*:\d{1,5}/?$`)

// look opens the queue for a command that changes and creates nothing.
func (a *app) look(ctx context.Context, use queueUse) error {
	return a.open(ctx, use, queue.ReadOnly())
}

// looking is the action of a command that takes no argument, and only looks.
func (a *app) looking(use queueUse) runFunc {
	return a.action(func(ctx context.Context, _ []string) error { return a.look(ctx, use) })
}

// lookAtJob is the action of a command that looks at the job which its argument names.
func (a *app) lookAtJob(use func(context.Context, *queue.Queue, int64) error) runFunc {
	return a.onJob(func(ctx context.Context, id int64) error {
		return a.look(ctx, func(ctx context.Context, q *queue.Queue) error { return use(ctx, q, id) })
	})
}

// change opens a queue that must exist, for writing.
func (a *app) change(ctx context.Context, use queueUse) error {
	return a.open(ctx, use, queue.MustExist())
}

// changeUnless is change, or look for a dry run.
func (a *app) changeUnless(dryRun bool) func(context.Context, queueUse) error {
	if dryRun {
		return a.look
	}
	return a.change
}

// set is open, or change for a command that removes a setting: a new queue has none.
func (a *app) set(ctx context.Context, removes bool, use queueUse) error {
	if removes {
		return a.change(ctx, use)
	}
	return a.open(ctx, use)
}

// open opens the queue, and creates it unless an option forbids that.
func (a *app) open(ctx context.Context, use queueUse, options ...queue.OpenOption) error {
	if _, err := os.Stat(a.db()); err != nil && serverAddress.MatchString(a.db()) {
		return usageErrorf("%q looks like a server; write http://%[2]s for that, or ./%[2]s for a file", a.db(), a.db())
	}
	logger := queue.WithLogger(a.warnings())
	token := queue.WithToken(os.Getenv("REWINDQ_TOKEN"))
	q, err := queue.Open(a.db(), append([]queue.OpenOption{logger, token}, options...)...)
	if err != nil {
		return a.openError(err)
	}
	ctx, stopWatching := watchInterrupts(ctx, a.onSecondInterrupt)
	defer stopWatching()
	stopYielding := yieldWhenSuspended(q) // Even a read can come to own the queue.
	err = use(ctx, q)
	stopYielding()
	return cmp.Or(err, q.Close())
}

// openError adds a next step where the likely cause is a wrong --db.
func (a *app) openError(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w\nName a queue with --db or $REWINDQ_DB, or create one with enqueue or work in a folder that exists", err)
	case a.isRemote() && !errors.Is(err, queue.ErrInvalid) && a.advice(err) == "":
		return fmt.Errorf("%w\nCheck that rewindq serve is running, and that this is the URL it printed, http or https included", err)
	}
	return err
}
