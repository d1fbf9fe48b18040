//go:build linux

package process_test

import (
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/rewindq/rewindq/queue"
)

// jobStates is a queue without workers: job n is in state n-1.
type jobStates []queue.State

// after is what one process, alone with the queue, would be answered.
func (s jobStates) after(c call) (jobStates, answer) {
	if c.Verb == enqueue {
		if c.Answer != unanswered && c.Job != int64(len(s)+1) {
			return s, refused
		}
		return append(slices.Clone(s), queue.Queued), done
	}
	if c.Job > int64(len(s)) {
		return s, notFound
	}
	next := slices.Clone(s)
	switch state := &next[c.Job-1]; {
	case c.Verb == get:
		return s, answer(*state)
	case c.Verb == cancel && *state != queue.Cancelled:
		*state = queue.Cancelled
	case c.Verb == retry && *state != queue.Queued:
		*state = queue.Retrying
	default:
		return s, refused
	}
	return next, done
}

var queueModel = porcupine.NondeterministicModel{
	Init: func() []any { return []any{jobStates{}} },
	Step: func(state, input, _ any) []any {
		c := input.(call)
		switch next, want := state.(jobStates).after(c); c.Answer {
		case unanswered:
			return []any{state, next}
		case want:
			return []any{next}
		}
		return nil
	},
	Equal: func(a, b any) bool { return slices.Equal(a.(jobStates), b.(jobStates)) },
}

// operations returns an actor's calls. One that it never finished took effect
// before its death or not at all, because only owners are killed.
func operations(a *actor, diedBy time.Duration) (history []porcupine.Operation) {
	returns := map[string]remark{}
	for _, r := range a.said(returned) {
		returns[r.Call.Name] = r
	}
	for _, begun := range a.said(called) {
		ended, found := returns[begun.Call.Name]
		if !found {
			ended = remark{At: diedBy, Call: begun.Call}
		}
		history = append(history, porcupine.Operation{Input: ended.Call, Call: int64(begun.At), Return: int64(ended.At)})
	}
	return history
}

func TestCallsAreLinearizableAcrossOwners(t *testing.T) {
	const changes = 12
	tr := newTroupe(t, caller, caller, caller)
	var history []porcupine.Operation
	for newest, n := tr.living[0], 0; n < changes; n++ {
		newest.await(returned, 40+tr.random.IntN(40))
		place := tr.placeOfOwner()
		owner := tr.living[place]
		if n%3 == 2 { // Owners also leave in good order.
			owner.finish()
			newest = tr.recruit(caller)
			tr.living[place] = newest
		} else {
			newest = tr.replace(place)
		}
		history = append(history, operations(owner, machineClock())...)
	}
	tr.finish(caller)
	for _, a := range tr.living {
		history = append(history, operations(a, machineClock())...)
	}
	tr.verify()

	// A last look at every job shows any write that happened twice, or was lost.
	final := tr.open(queue.ReadOnly())
	for id := range tr.stats().Total() + 1 {
		c, begun := call{Verb: get, Job: id + 1}, machineClock()
		c.make(t.Context(), final)
		history = append(history, porcupine.Operation{Input: c, Call: int64(begun), Return: int64(machineClock())})
	}
	t.Logf("%d calls across %d changes of owner", len(history), changes)
	expectEqual(t, "the history", porcupine.CheckOperationsTimeout(queueModel.ToModel(), history, patience), porcupine.Ok)
}

func TestTheModelRejectsAWriteThatHappenedTwice(t *testing.T) {
	history := []porcupine.Operation{
		{Input: call{Verb: enqueue, Job: 1, Answer: done}, Call: 0, Return: 1},
		{Input: call{Verb: get, Job: 2, Answer: answer(queue.Queued)}, Call: 2, Return: 3},
	}
	expectEqual(t, "the history", porcupine.CheckOperationsTimeout(queueModel.ToModel(), history, patience), porcupine.Illegal)
}
