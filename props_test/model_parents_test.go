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

// waitsAgain reports whether a retry sends the job back to waiting. If it was waiting
// and a parent has been pruned since, nobody can tell whether that one succeeded.
func (m *model) waitsAgain(j *job) (bool, error) {
	if _, err := m.parentResults(j); err != nil && j.transition(1).Job.State == queue.Waiting {
		return false, queue.ErrConflict
	}
	return len(m.awaited(j)) > 0, nil
}

// parentResults fails if a parent was pruned while the job was finished.
func (m *model) parentResults(j *job) ([]string, error) {
	results := make([]string, len(j.After))
	for i, id := range j.After {
		parent, err := m.find(id)
		if err != nil {
			return nil, err
		}
		_ = json.Unmarshal(parent.Result, &results[i]) // No result gives the zero value.
	}
	return results, nil
}
