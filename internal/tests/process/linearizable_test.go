//go:build linux

package process_test

import (
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

func operation(c call, begun, ended time.Duration) porcupine.Operation {
	return porcupine.Operation{Input: c, Call: int64(begun), Return: int64(ended)}
}

// operations returns an actor's calls. One that it never finished took effect
// before its death or not at all, because only owners are killed. If that was an
// enqueue, stored says which.
func operations(a *actor, endedBy time.Duration, stored map[string]int64) (history []porcupine.Operation) {
	returns := map[string]remark{}
	for _, r := range a.said(returned) {
		returns[r.Call.Name] = r
	}
	for _, begun := range a.said(called) {
		c := begun.Call
		if ended, found := returns[c.Name]; found {
			history = append(history, operation(ended.Call, begun.At, ended.At))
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
		endedBy[owner] = machineClock()
	}
	tr.finish(caller)
	tr.verify()

	// A last look at every job shows any write that happened twice, or was lost.
	var history []porcupine.Operation
	stored := map[string]int64{}
	for _, job := range tr.jobs() {
		stored[decode[ticket](t, string(job.Payload)).Batch] = job.ID
		history = append(history, operation(call{Verb: get, Job: job.ID, Answer: answer(job.State)}, machineClock(), machineClock()))
	}
	history = append(history, operation(call{Verb: get, Job: tr.stats().Total() + 1, Answer: notFound}, machineClock(), machineClock()))
	for _, a := range tr.all {
		history = append(history, operations(a, endedBy[a], stored)...)
	}
	t.Logf("%d calls across %d changes of owner", len(history), changes)
	jobs, ids := judge(history)
	expectEqual(t, "the histories of the jobs", jobs, porcupine.Ok)
	expectEqual(t, "the order of the ids", ids, porcupine.Ok)
}
