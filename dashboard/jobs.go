package dashboard

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

const (
	jobsPerPage     = 50
	suggestedQueues = 100
)

type jobsPage struct {
	*visit
	Filter     queue.Filter
	Listing    listing
	States     []words.StateCount
	Total      int64
	Counted    bool // States and Total hold numbers
	QueueNames []string
}

func loadJobs(ctx context.Context, v *visit) (page jobsPage, err error) {
	v.Title = "Jobs"
	page.visit = v
	page.Filter, err = v.Here.filter()
	if err != nil {
		return page, err
	}
	page.Filter.From, err = v.Here.number("from")
	if err != nil {
		return page, err
	}
	page.Filter.Newest, page.Filter.Limit = v.Here.Get("order") != "oldest", jobsPerPage

	stats, err := v.stats(ctx)
	if err != nil && !errors.Is(err, errSlow) { // The list is of use without its counts.
		return page, err
	}
	counts, known := countsFor(page.Filter, stats)
	page.States, page.Total, page.Counted = words.States(counts), counts.Total(), known && err == nil
	page.QueueNames = firstOf(slices.Sorted(maps.Keys(stats.Queues)), suggestedQueues).Items
	page.Listing, err = v.list(ctx, page.Filter, v.scanLimit)
	return page, err
}

// Narrowed reports whether anything but the state selects the jobs.
func (p jobsPage) Narrowed() bool {
	_, onlyQueue := countsFor(p.Filter, queue.Stats{})
	return !onlyQueue || p.Filter.Queue != ""
}

// Offers reports whether to offer a bulk action on the list.
func (p jobsPage) Offers(action string) bool {
	return p.CanAct() && len(p.Listing.Jobs) > 0 && len(bulkActions[action].targets(queue.Counts{}, p.Filter.State)) > 0
}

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
