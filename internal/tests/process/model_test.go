//go:build linux

package process_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// absent is the state of a job that has not been enqueued.
const absent queue.State = ""

// after is what a call does to its job in a queue without workers.
func after(state queue.State, v verb) (queue.State, answer) {
	switch {
	case state == absent && v == enqueue:
		return queue.Queued, done
	case state == absent:
		return state, notFound
	case v == get:
		return state, answer(state)
	case v == cancel && state != queue.Cancelled:
		return queue.Cancelled, done
	case v == retry && state != queue.Queued:
		return queue.Retrying, done
	}
	return state, refused
}

// jobModel checks each job apart from the others. Together, every wrong guess
// about one job's order would multiply the search for all later ones.
var jobModel = porcupine.NondeterministicModel{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byJob := map[int64][]porcupine.Operation{}
		for _, op := range history {
			id := op.Input.(call).Job
			byJob[id] = append(byJob[id], op)
		}
		return slices.Collect(maps.Values(byJob))
	},
	Init: func() []any { return []any{absent} },
	Step: func(state, input, _ any) []any {
		c := input.(call)
		switch next, want := after(state.(queue.State), c.Verb); c.Answer {
		case unanswered:
			return []any{state, next}
		case want:
			return []any{next}
		}
		return nil
	},
}

// idModel is what jobs have in common: each enqueue gets the next id.
var idModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(last, input, _ any) (bool, any) {
		id := input.(call).Job
		return id == last.(int64)+1, id
	},
}

func judge(history []porcupine.Operation) (jobs, ids porcupine.CheckResult) {
	enqueues := slices.DeleteFunc(slices.Clone(history), func(op porcupine.Operation) bool { return op.Input.(call).Verb != enqueue })
	return porcupine.CheckOperationsTimeout(jobModel.ToModel(), history, expect.HangAfter),
		porcupine.CheckOperationsTimeout(idModel, enqueues, expect.HangAfter)
}

func TestTheModelsRejectAnEnqueueThatHappenedTwice(t *testing.T) {
	jobs, ids := judge([]porcupine.Operation{
		operation(call{Verb: enqueue, Job: 2, Answer: done}, 0, 1),
		operation(call{Verb: get, Job: 1, Answer: answer(queue.Queued)}, 2, 3),
	})
	expect.Equal(t, "the histories of the jobs", jobs, porcupine.Illegal)
	expect.Equal(t, "the order of the ids", ids, porcupine.Illegal)
}
