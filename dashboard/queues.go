package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/queue"
)

const queuesPerPage = 100

type queueRow struct {
	Name string
	queue.Counts
	Limit, PerKey queue.StoredLimit
}

type queuesPage struct {
	*visit
	Queues excerpt[queueRow]
	Next   string // the first name on the next page
}

func loadQueues(ctx context.Context, v *visit) (page queuesPage, err error) {
	v.Title, v.Live = "Queues", !v.Past
	stats, err := v.stats(ctx)
	if err != nil {
		return page, err
	}
	settings, err := v.source.Settings(ctx)
	from, search := v.Here.Get("from"), strings.ToLower(v.Here.Get("search"))
	rows := slices.DeleteFunc(queueRows(stats, settings), func(row queueRow) bool {
		return row.Name < from || !strings.Contains(strings.ToLower(row.Name), search)
	})
	page = queuesPage{visit: v, Queues: firstOf(rows, queuesPerPage)}
	if page.Queues.More > 0 {
		page.Next = rows[queuesPerPage].Name
	}
	return page, err
}

// queueRows lists by name each queue that has jobs or settings.
func queueRows(stats queue.Stats, settings queue.Settings) []queueRow {
	rows := make(map[string]queueRow, len(stats.Queues))
	for name, counts := range stats.Queues {
		rows[name] = queueRow{Name: name, Counts: counts}
	}
	for _, set := range settings.Queues {
		rows[set.Queue] = queueRow{set.Queue, stats.Queues[set.Queue], set.Limit, set.PerKey}
	}
	return slices.SortedFunc(maps.Values(rows), byName)
}

// busiest picks the queues with the most work left. It lists them by name, so
// that a live update does not move a button from under the pointer.
func busiest(rows []queueRow, limit int) excerpt[queueRow] {
	slices.SortStableFunc(rows, func(a, b queueRow) int {
		return cmp.Or(cmp.Compare(unfinished(b.Counts), unfinished(a.Counts)), cmp.Compare(b.Total(), a.Total()))
	})
	picked := firstOf(rows, limit)
	slices.SortFunc(picked.Items, byName)
	return picked
}

func byName(a, b queueRow) int { return cmp.Compare(a.Name, b.Name) }

func unfinished(c queue.Counts) int64 { return c.Waiting + c.Queued + c.Running + c.Retrying }
