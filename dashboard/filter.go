package dashboard

import (
	"cmp"

	"github.com/rewindq/rewindq/queue"
)

// filter reads the parameters that select jobs.
func (l link) filter() (queue.Filter, error) {
	parent, err := l.number("parent")
	filter := queue.Filter{
		State: queue.State(l.Get("state")), Task: l.Get("task"), Queue: l.Get("queue"),
		Key: l.Get("key"), Search: l.Get("search"), Parent: parent,
	}
	return filter, cmp.Or(err, filter.Check())
}

// countsFor returns the counts of the jobs that filter selects apart from its
// state, or false if only a scan could tell.
func countsFor(filter queue.Filter, stats queue.Stats) (queue.Counts, bool) {
	if filter.Task != "" || filter.Key != "" || filter.Search != "" || filter.Parent != 0 {
		return queue.Counts{}, false
	}
	if filter.Queue != "" {
		return stats.Queues[filter.Queue], true
	}
	return stats.Counts, true
}
