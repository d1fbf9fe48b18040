package props_test

import (
	"encoding/json"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

// parentsOf resolves a request's parents, given the earlier entries of its batch.
// Ids above lastOld were not given out when the caller named them.
func (m *model) parentsOf(r request, earlier []queue.Job, lastOld int64) ([]int64, error) {
	if slices.ContainsFunc(r.after, func(id int64) bool { return id > lastOld }) {
		return nil, queue.ErrInvalid
	}
	ids := slices.Clone(r.after)
	for _, entry := range r.afterEntries {
		ids = append(ids, earlier[entry].ID)
	}
	for _, id := range ids {
		if parent, err := m.find(id); err != nil || parent.is(queue.Cancelled) {
			return nil, queue.ErrInvalid
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), nil
}

// awaited returns the parents that have yet to succeed.
func (m *model) awaited(child *job) []*job {
	return m.where(func(j *job) bool { return slices.Contains(child.After, j.ID) && !j.is(queue.Succeeded) })
}

func (m *model) unfinishedChildren(parent *job) []*job {
	return m.where(func(j *job) bool { return slices.Contains(j.After, parent.ID) && !j.finished() })
}

func (m *model) unblockChildren(parent *job) {
	for _, child := range m.unfinishedChildren(parent) {
		if len(m.awaited(child)) == 0 {
			m.record(child, queue.Queued, queue.Event{Kind: queue.EventUnblocked})
		}
	}
}

func (m *model) cancelChildren(parent *job) {
	for _, child := range m.unfinishedChildren(parent) {
		if !child.finished() { // It may also descend from a sibling.
			m.record(child, queue.Cancelled, queue.Event{Kind: queue.EventCancelled, Reason: queue.ReasonParent})
			m.cancelChildren(child)
		}
	}
}

// parentResults relies on no parent being pruned while its child can run.
func (m *model) parentResults(j *job) []string {
	results := make([]string, len(j.After))
	for i, id := range j.After {
		parent, _ := m.find(id)
		_ = json.Unmarshal(parent.Result, &results[i]) // No result gives the zero value.
	}
	return results
}
