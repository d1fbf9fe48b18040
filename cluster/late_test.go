package cluster_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// Both the end of the pause and the prune of the job are gone from the log by the time that the server returns.
func TestAServerThatWasAwayForLongForgetsWhatWasFoldedMeanwhile(t *testing.T) {
	r, clock := newRig(t), clockwork.NewFakeClock()
	foldSoon := func(c *backend.Config) { c.Clock, c.FoldEvery = clock, 1 }
	single := expect.Must(queue.Open(r.path("a.db"), quiet, foldSoon))
	jobs := r.enqueue(single, 2, "")
	expect.OK(t, errors.Join(single.Pause(r.ctx, "mail"), single.Backup(r.ctx, r.path("late.db")), single.Resume(r.ctx, "mail"), single.Cancel(r.ctx, jobs[0].ID)))
	for i := range 3 {
		expect.OK(t, single.SetLimit(r.ctx, "default", queue.Limit{Concurrency: 1 + i}))
		clock.Advance(time.Hour)
		expect.Must(single.Prune(r.ctx, queue.PruneOptions{}))
	}
	late, copied := r.replica("late.db")
	expect.OK(t, late.IngestKept(r.ctx, func(yield func(*queue.Event, error) bool) {
		for event, err := range single.Events(r.ctx, 3, queue.Kept()) {
			if event.Kind == queue.EventResumed || event.Pruned.Has(jobs[0].ID) && event.Folded == 0 {
				t.Errorf("event %d is still there", event.Seq)
			}
			if !yield(&event, err) {
				return
			}
		}
	}))
	expect.Equal(t, "the settings", expect.Must(copied.Settings(r.ctx)), expect.Must(single.Settings(r.ctx)))
	expect.Equal(t, "the events", expect.All(t, copied.Events(r.ctx, 0, queue.Kept())), expect.All(t, single.Events(r.ctx, 0, queue.Kept())))
	expect.Equal(t, "the jobs", r.total(copied), 1)
	expect.OK(t, errors.Join(copied.Verify(r.ctx), copied.Close(), single.Close()))
}

func TestAServerStaysSoundAfterAPruneThatTheLastReleaseLeftInTheStream(t *testing.T) {
	r := newRig(t)
	single := expect.Must(queue.Open(r.path("a.db"), quiet))
	expect.OK(t, single.Cancel(r.ctx, r.enqueue(single, 2, "")[0].ID))
	expect.OK(t, single.Backup(r.ctx, r.path("late.db")))
	expect.Must(single.Prune(r.ctx, queue.PruneOptions{}))
	pruned := expect.All(t, single.Events(r.ctx, 4))[0]
	pruned.Totals = nil
	late, copied := r.replica("late.db")
	expect.OK(t, errors.Join(late.Ingest(r.ctx, archive.RunOf(&pruned)), copied.Verify(r.ctx), copied.Close(), single.Close()))
}

// replica opens a file as a server that follows does.
func (r *rig) replica(file string) (*engine.Engine, *queue.Queue) {
	config := backend.DefaultConfig()
	config.Path = r.path(file)
	e := expect.Must(engine.OpenReplica(&config))
	return e, backend.New[queue.Queue](e, &config)
}
