package words

import (
	"fmt"
	"strings"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// Limits describes a queue's limits, and is empty if it has none.
func Limits(set projection.QueueSettings) string {
	return Clauses(Limit(set.Limit, false), Limit(set.PerKey, true))
}

// Limit describes the limit of a queue or of each of its keys, and is empty if there is none.
func Limit(limit eventlog.Limit, perKey bool) string {
	var parts []string
	if limit.Rate > 0 {
		parts = append(parts, "rate "+Rate(limit.Rate, limit.Per.Duration()))
	}
	if limit.Concurrency > 0 {
		parts = append(parts, fmt.Sprintf("concurrency %d", limit.Concurrency))
	}
	if perKey && len(parts) > 0 {
		return "per key: " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}

// PruneAge says which finished jobs are pruned.
func PruneAge(olderThan time.Duration, dead bool) string {
	states := "succeeded or cancelled"
	if dead {
		states = "succeeded, cancelled or dead"
	}
	return fmt.Sprintf("%s over %s ago", states, Duration(olderThan))
}

// Retention describes a retention setting.
func Retention(olderThan eventlog.Seconds, dead bool) string {
	if olderThan == 0 {
		return "off, so every job is kept"
	}
	return "prune jobs " + PruneAge(olderThan.Duration(), dead)
}
