package query

import (
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/projection"
)

// explainParents names the first few parents that a waiting job still needs.
func (q *explainer) explainParents(s Source) error {
	const named = 5
	var parents, stuck, moving []index.Row
	for ids := range slices.Chunk(q.job.After, StretchRows) {
		err := s.View(func(v *View) error {
			rows, err := v.rows(ids...)
			parents = append(parents, rows...)
			return err
		})
		if err != nil {
			return err
		}
	}
	pending := 0
	for _, parent := range parents {
		switch {
		case parent.State == projection.Succeeded, parent.ID == 0: // The job may have run meanwhile.
			continue
		case parent.State.Finished() && len(stuck) < named:
			stuck = append(stuck, parent)
		case !parent.State.Finished() && len(moving) < named:
			moving = append(moving, parent)
		}
		pending++
	}
	if len(q.job.After) > 1 {
		q.find("waiting", "", "It waits for %d of its %d parents to succeed.", pending, len(q.job.After))
	}
	for _, parent := range stuck {
		q.find("parent_"+string(parent.State), fmt.Sprintf("`rewindq retry %d` runs the parent again, and this job follows if it succeeds.", parent.ID),
			"It waits for job %d, which is %s.", parent.ID, parent.State)
	}
	for _, parent := range moving {
		q.find("parent_pending", fmt.Sprintf("`rewindq explain %d` says where that one stands.", parent.ID),
			"It waits for job %d, which is %s.", parent.ID, parent.State)
	}
	return nil
}

// explainHolds names the pauses, limits and keys that hold the job back, and reports whether any does.
func (q *explainer) explainHolds() bool {
	job, h, before := &q.job, &q.standing, len(q.findings)
	rate := func(limit eventlog.Limit) string { return fmt.Sprintf("%d per %s", limit.Rate, limit.Per) }
	if h.Paused {
		q.find("paused", "`rewindq resume` with the queue's name lets its jobs start.", "Queue %q is paused.", job.Queue)
	}
	if h.QueueFull {
		q.find("queue_concurrency", "Another job can start when one of those ends; `rewindq limit` changes the limit.",
			"Queue %q is at its concurrency limit of %s.", job.Queue, words.Count(h.QueueLimit.Concurrency, "running job"))
	}
	if !h.QueueRateEnd.IsZero() {
		q.find("queue_rate", "`rewindq limit` changes the limit.",
			"Queue %q has used up its rate limit of %s until %s.", job.Queue, rate(h.QueueLimit), q.when(h.QueueRateEnd))
	}
	if len(h.KeyRunning) > 0 {
		q.find("key_running", "The key's next job can start when that handler returns.",
			"Its key %q is held by job %d, which is running.", job.Key, h.KeyRunning[0])
	}
	if h.KeyAhead > 0 {
		q.find("key_order", fmt.Sprintf("`rewindq explain %d` says where that one stands; cancelling it lets the next go on.", h.KeyFirst),
			"It is behind %s of its key %q, the first of which is job %d.", words.Count(h.KeyAhead, "job"), job.Key, h.KeyFirst)
	}
	if !h.KeyRateEnd.IsZero() {
		q.find("key_rate", "`rewindq limit --per-key` changes the limit.",
			"Its key %q has used up its rate limit of %s until %s.", job.Key, rate(h.KeyLimit), q.when(h.KeyRateEnd))
	}
	return len(q.findings) > before
}
