//go:build linux

package process_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestRandomKillsLoseNothingAndRepeatNothing(t *testing.T) {
	tr := newTroupe(t, holder, producer, producer, runner, runner, runner, keeper)
	tr.living[1].Await(acknowledged, 1)
	owners := 0
	for range *killsFlag {
		place := tr.random.IntN(len(tr.living))
		if tr.random.IntN(3) == 0 {
			place = tr.placeOfOwner()
			owners++
		}
		// Some kills follow at once, to hit a start or a takeover.
		if successor := tr.replace(place); tr.random.IntN(4) > 0 {
			successor.Await(child.Opened, 1)
			time.Sleep(upTo(tr.random, 150*time.Millisecond))
		}
	}
	tr.finish(producer, keeper)
	expect.Eventually(t, "every job has finished", func() bool {
		stats := tr.stats()
		return stats.Queued+stats.Running+stats.Retrying == 0
	})
	tr.verify()
	tr.finish(runner, holder)
	tr.verify()

	jobs := tr.expectEachJobOnce()
	recoveries := tr.expectOnlyTheKilledLost()
	t.Logf("%d kills, %d of them aimed at the owner; %d jobs, %d chores done, %d attempts lost",
		*killsFlag, owners, jobs, len(tr.remarks(choreDone)), len(recoveries))
	if n := len(recoveries); n > 0 {
		slices.Sort(recoveries)
		t.Logf("from a kill until its jobs were lost: median %s, 99%% %s, longest %s", recoveries[n/2], recoveries[n*99/100], recoveries[n-1])
	}
}

// expectEachJobOnce returns the number of jobs.
func (tr *troupe) expectEachJobOnce() int {
	t := tr.t
	ids, batches := map[ticket]int64{}, map[string]int{}
	for _, job := range tr.jobs() {
		payload := expect.JSON[ticket](t, string(job.Payload))
		if twin, found := ids[payload]; found {
			t.Errorf("jobs %d and %d are both %+v", twin, job.ID, payload)
		}
		if job.State != queue.Succeeded {
			t.Errorf("job %d is %s: %s", job.ID, job.State, job.LastError)
		}
		ids[payload] = job.ID
		batches[payload.Batch]++
	}
	for payload := range ids {
		expect.Equal(t, "jobs of batch "+payload.Batch, batches[payload.Batch], payload.Of)
	}
	for _, r := range tr.remarks(acknowledged) {
		expect.Equal(t, "the id of a job of batch "+child.Decode[ticket](r).Batch, ids[child.Decode[ticket](r)], r.Job)
	}
	return len(ids)
}

// expectOnlyTheKilledLost returns how long after the kill each attempt was found lost.
func (tr *troupe) expectOnlyTheKilledLost() (recoveries []time.Duration) {
	t, workers := tr.t, map[int64]string{}
	for event, err := range tr.open(queue.ReadOnly()).Events(t.Context(), 0, queue.OfKind(queue.EventClaimed, queue.EventFailed)) {
		expect.OK(t, err)
		if event.Kind == queue.EventClaimed {
			workers[event.Job] = event.Worker
			continue
		}
		killedAt, killed := tr.killedAt[workers[event.Job]]
		// An event has the time at which its commit began, which can be a moment before the kill.
		if event.Cause != queue.CauseLost || !killed || event.Time.Before(killedAt.Add(-time.Second)) {
			t.Errorf("job %d failed on %s, which was alive: %s", event.Job, workers[event.Job], event.Error)
		}
		recoveries = append(recoveries, event.Time.Sub(killedAt).Round(time.Millisecond))
	}
	return recoveries
}
