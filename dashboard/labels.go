package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A queueGroup sums up the queues that share a label.
type queueGroup struct {
	jobs        map[queue.State]int64
	due, paused int64
	oldestDue   time.Duration
}

// groupQueues bounds the values of the queue label. It ranks by all jobs kept,
// which changes slowly, so that series do not come and go with each backlog.
func groupQueues(queues map[string]queue.Counts) map[string]*queueGroup {
	largestFirst := slices.SortedFunc(maps.Keys(queues), func(a, b string) int {
		return cmp.Or(cmp.Compare(queues[b].Total(), queues[a].Total()), cmp.Compare(a, b))
	})
	groups := map[string]*queueGroup{}
	for rank, name := range largestFirst {
		label := name
		if rank >= labelledQueues {
			label = otherQueues
		}
		if groups[label] == nil {
			groups[label] = &queueGroup{jobs: map[queue.State]int64{}}
		}
		groups[label].add(queues[name])
	}
	return groups
}

func (g *queueGroup) add(counts queue.Counts) {
	for _, count := range words.States(counts) {
		g.jobs[count.State] += count.Jobs
	}
	g.due += counts.Due
	g.oldestDue = max(g.oldestDue, counts.OldestDue.Duration())
	if counts.Paused {
		g.paused++
	}
}

// groupTasks gives the counters without names a label. The last series is always there, so that a sum starts at 0.
func groupTasks(oldestFirst []queue.TaskTotals) (groups []queue.TaskTotals) {
	other := queue.TaskTotals{Queue: otherQueues, Task: otherQueues}
	for _, totals := range oldestFirst {
		if totals.Task != "" && (totals.Queue != other.Queue || totals.Task != other.Task) {
			groups = append(groups, totals)
			continue
		}
		other.Succeeded += totals.Succeeded
		other.Dead += totals.Dead
		other.Cancelled += totals.Cancelled
	}
	return append(groups, other)
}
