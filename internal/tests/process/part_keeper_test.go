//go:build linux

package process_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
)

type chore string

const (
	compact      chore = "compact"
	rebuild      chore = "rebuild"
	backup       chore = "backup"
	prune        chore = "prune"
	pruneNothing chore = "prune nothing"
)

func backupPath(scratch string) string { return filepath.Join(scratch, "backup.db") }

func doChores(ctx context.Context, q *queue.Queue, p part) {
	for random := rand.New(rand.NewPCG(p.Seed, 0)); ctx.Err() == nil; {
		next := p.Chores[random.IntN(len(p.Chores))]
		if err := next.do(context.Background(), q, p.Scratch); err != nil {
			child.Check(fmt.Errorf("%s: %w", next, err))
		}
		child.Say(child.Remark{Kind: choreDone, Text: string(next)})
		time.Sleep(upTo(random, 100*time.Millisecond))
	}
}

func (c chore) do(ctx context.Context, q *queue.Queue, scratch string) error {
	switch c {
	case compact:
		return q.Compact(ctx)
	case rebuild:
		return q.Rebuild(ctx)
	case backup:
		return q.Backup(ctx, backupPath(scratch))
	case prune:
		_, err := q.Prune(ctx, queue.PruneOptions{})
		return err
	default:
		_, err := q.Prune(ctx, queue.PruneOptions{OlderThan: 24 * time.Hour})
		return err
	}
}
