package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// queueSettings returns what is set on one named queue, which may be nothing.
func queueSettings(ctx context.Context, q *queue.Queue, name string) (queue.QueueSettings, error) {
	settings, err := q.Settings(ctx)
	for _, set := range settings.Queues {
		if set.Queue == name {
			return set, nil
		}
	}
	return queue.QueueSettings{Queue: name}, err
}

// limitsOf words a queue's limits, and is empty if it has none.
func limitsOf(set queue.QueueSettings) string {
	return joinClauses(limitOf(set.Limit, false), limitOf(set.PerKey, true))
}

func limitOf(limit queue.StoredLimit, perKey bool) string {
	var parts []string
	if limit.Rate > 0 {
		parts = append(parts, "rate "+words.Rate(limit.Rate, limit.Per.Duration()))
	}
	if limit.Concurrency > 0 {
		parts = append(parts, fmt.Sprintf("concurrency %d", limit.Concurrency))
	}
	if perKey && len(parts) > 0 {
		return "per key: " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}

// ageOf words which finished jobs are pruned.
func ageOf(olderThan time.Duration, dead bool) string {
	states := "succeeded or cancelled"
	if dead {
		states = "succeeded, cancelled or dead"
	}
	return fmt.Sprintf("%s over %s ago", states, words.Duration(olderThan))
}

func retentionOf(olderThan queue.Seconds, dead bool) string {
	if olderThan == 0 {
		return "off, so every job is kept"
	}
	return "prune jobs " + ageOf(olderThan.Duration(), dead)
}
