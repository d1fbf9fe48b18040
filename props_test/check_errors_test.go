package props_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// failureCounts are by task and cause: how messages are grouped is not the model's concern.
type failureCounts map[string]struct{ Failed, Dead int64 }

func (c failureCounts) add(task string, cause queue.Cause, failed, dead int64) {
	group := task + " " + string(cause)
	sum := c[group]
	sum.Failed, sum.Dead = sum.Failed+failed, sum.Dead+dead
	c[group] = sum
}

func (m *model) failures(f queue.ErrorFilter) failureCounts {
	counts := failureCounts{}
	for _, j := range m.where(func(j *job) bool { return j.matches(queue.Filter{State: f.State, Task: f.Task, Queue: f.Queue}) }) {
		for i, e := range j.history {
			switch {
			case e.Time.Before(f.Since):
			case e.Kind == queue.EventFailed:
				counts.add(j.Task, e.Cause, 1, 0)
			case e.Kind == queue.EventDead:
				counts.add(j.Task, j.history[i-1].Cause, 0, 1)
			}
		}
	}
	return counts
}

func (m *machine) checkErrors() {
	drawn := drawFilter(m.t, m.model)
	if m.setBack { // A time can then name several places in the log.
		drawn.Since = time.Time{}
	}
	for _, f := range []queue.ErrorFilter{{}, {State: drawn.State, Task: drawn.Task, Queue: drawn.Queue, Since: drawn.Since}} {
		what := fmt.Sprintf("Errors(%+v)", f)
		groups, err := m.q.Errors(m.ctx, f)
		m.must(what, err)
		got := failureCounts{}
		for _, g := range groups {
			got.add(g.Task, g.Cause, g.Count, g.Dead)
		}
		expect(m, what, got, m.model.failures(f))
		largestFirst := func(a, b queue.ErrorGroup) int { return cmp.Compare(b.Count, a.Count) }
		expect(m, what+": whether the largest is first", slices.IsSortedFunc(groups, largestFirst), true)
	}
}
