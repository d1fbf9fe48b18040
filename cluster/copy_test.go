package cluster_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestACopySurvivesPruningAndCompactionUnderIt(t *testing.T) {
	r := newRig(t)
	single := expect.Must(queue.Open(r.path("a.db"), quiet))
	jobs := r.enqueue(single, 3*backend.CheckpointEvery, "")
	doomed := []queue.Job{jobs[0], jobs[len(jobs)/2], jobs[len(jobs)-1]}
	expect.OK(t, single.Close())
	a := r.join("a.db")
	meddle := sync.OnceFunc(func() {
		r.cancelAndPrune(a.Queue(), doomed...)
		expect.OK(t, a.Queue().Compact(r.ctx))
		r.enqueue(a.Queue(), 1, "meanwhile")
	})
	b := r.join("b.db", func(c *backend.Config) {
		c.Intercept = func(step store.Step, do func() error) error {
			if step == store.WriteBulk {
				meddle()
			}
			return do()
		}
	})
	expect.Equal(t, "copies over the network", strings.Count(r.log.String(), "copying"), 1)
	expect.Equal(t, "jobs", r.total(b.Queue()), int64(len(jobs)-len(doomed)+1))
	r.leave(a, b)
	expectSameEvents(t, r.path("a.db"), r.path("b.db"))
}
