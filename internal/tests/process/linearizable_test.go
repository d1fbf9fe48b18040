//go:build linux

package process_test

import (
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func operation(c call, begun, ended time.Duration) porcupine.Operation {
	return porcupine.Operation{Input: c, Call: int64(begun), Return: int64(ended)}
}

// operations returns an actor's calls. One that it never finished took effect
// before its death or not at all, because only owners are killed. If that was an
// enqueue, stored says which.
func operations(a *actor, endedBy time.Duration, stored map[string]int64) (history []porcupine.Operation) {
	returns := map[string]child.Remark{}
	for _, r := range a.Said(returned) {
		returns[child.Decode[call](r).Name] = r
	}
	for _, begun := range a.Said(called) {
		c := child.Decode[call](begun)
		if ended, found := returns[c.Name]; found {
			history = append(history, operation(child.Decode[call](ended), begun.At, ended.At))
		} else if c.Verb != enqueue {
			history = append(history, operation(c, begun.At, endedBy))
		} else {
			c.Job, found = stored[c.Name]
			if found {
				c.Answer = done
				history = append(history, operation(c, begun.At, endedBy))
			}
		}
	}
	return history
}

func TestCallsAreLinearizableAcrossOwners(t *testing.T) {
	const changes = 12
	tr := newTroupe(t, caller, caller, caller)
	endedBy := map[*actor]time.Duration{}
	for newest, n := tr.living[0], 0; n < changes; n++ {
		newest.Await(returned, 40+tr.random.IntN(40))
		place := tr.placeOfOwner()
		owner := tr.living[place]
		if n%3 == 2 { // Owners also leave in good order.
			owner.Finish()
			newest = tr.recruit(caller)
			tr.living[place] = newest
		} else {
			newest = tr.replace(place)
		}
		endedBy[owner] = child.Now()
	}
	tr.finish(caller)
	tr.verify()

	// A last look at every job shows any write that happened twice, or was lost.
	var history []porcupine.Operation
	stored := map[string]int64{}
	for _, job := range tr.jobs() {
		stored[expect.JSON[ticket](t, string(job.Payload)).Batch] = job.ID
		history = append(history, operation(call{Verb: get, Job: job.ID, Answer: answer(job.State)}, child.Now(), child.Now()))
	}
	history = append(history, operation(call{Verb: get, Job: tr.stats().Total() + 1, Answer: notFound}, child.Now(), child.Now()))
	for _, a := range tr.all {
		history = append(history, operations(a, endedBy[a], stored)...)
	}
	t.Logf("%d calls across %d changes of owner", len(history), changes)
	jobs, ids := judge(history)
	expect.Equal(t, "the histories of the jobs", jobs, porcupine.Ok)
	expect.Equal(t, "the order of the ids", ids, porcupine.Ok)
}
