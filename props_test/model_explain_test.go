package props_test

import (
	"slices"

	"github.com/rewindq/rewindq/queue"
)

func codesThatApply(applies map[string]bool) (codes []string) {
	for code, does := range applies {
		if does {
			codes = append(codes, code)
		}
	}
	return codes
}

// findings are the sorted codes of a job's explanation, but for those about workers.
func (m *model) findings(j *job) []string {
	last, awaited := j.transition(0), m.awaited(j)
	awaits := func(states ...queue.State) bool {
		return j.is(queue.Waiting) && slices.ContainsFunc(awaited, func(parent *job) bool { return parent.is(states...) })
	}
	codes := codesThatApply(map[string]bool{
		"succeeded":        j.is(queue.Succeeded),
		"cancelled":        j.is(queue.Cancelled) && last.Reason != queue.ReasonParent,
		"permanent":        last.Reason == queue.ReasonPermanent,
		"out_of_attempts":  last.Reason == queue.ReasonExhausted,
		"running":          j.is(queue.Running),
		"past_timeout":     j.is(queue.Running) && j.settings.timeout > 0 && m.now.After(j.deadline()),
		"handler_running":  j.inHand && !j.is(queue.Running),
		"failed":           j.is(queue.Retrying) && last.Reason != queue.ReasonManual,
		"not_due":          j.pending() && !j.dueAt(m.now),
		"suspect":          j.dueAt(m.now) && j.suspect(),
		"waiting":          j.is(queue.Waiting) && len(j.After) > 1,
		"parent_pending":   awaits(queue.Waiting, queue.Queued, queue.Retrying, queue.Running),
		"parent_dead":      awaits(queue.Dead),
		"parent_cancelled": awaits(queue.Cancelled) || last.Reason == queue.ReasonParent,
	})
	if j.pending() {
		codes = append(codes, m.holds(j)...)
	}
	slices.Sort(codes)
	return codes
}
