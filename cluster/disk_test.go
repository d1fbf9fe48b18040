package cluster_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	queueserver "github.com/rewindq/rewindq/server"
)

// A disk holds back steps while it is frozen.
type disk struct {
	working sync.RWMutex
	held    atomic.Int64 // steps that wait now
	only    []store.Step // nil means all
}

func (d *disk) option(c *backend.Config) {
	c.Intercept = func(step store.Step, do func() error) error {
		if d.only == nil || slices.Contains(d.only, step) {
			if !d.working.TryRLock() {
				d.held.Add(1)
				d.working.RLock()
				d.held.Add(-1)
			}
			defer d.working.RUnlock()
		}
		return do()
	}
}

func (d *disk) freeze(t *testing.T) (thaw func()) {
	d.working.Lock()
	thaw = sync.OnceFunc(d.working.Unlock)
	t.Cleanup(thaw)
	return thaw
}

func (d *disk) awaitHeldStep(t *testing.T) {
	expect.Eventually(t, "a step waits for the disk", func() bool { return d.held.Load() > 0 })
}

// client uses the members in the order given.
func (r *rig) client(members ...*cluster.Member) *queue.Queue {
	const secret = "one-for-all"
	var urls []string
	for _, m := range members {
		s := httptest.NewServer(expect.Must(queueserver.New(m.Queue(), queueserver.Token(secret))))
		r.t.Cleanup(s.Close)
		urls = append(urls, s.URL)
	}
	q := expect.Must(queue.Open(strings.Join(urls, ","), queue.WithToken(secret), quiet))
	r.t.Cleanup(func() { expect.OK(r.t, q.Close()) })
	return q
}

func TestALeaderWhoseDiskHangsGivesUpTheLead(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]func(*rig, *disk, *queue.Queue){
		"in a commit": func(*rig, *disk, *queue.Queue) {},
		"while it records its place": func(r *rig, d *disk, q *queue.Queue) {
			r.total(q)
			d.awaitHeldStep(r.t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var d disk
			a, b := r.join("a.db", d.option), r.join("b.db")
			onLeader, onFollower := r.client(a, b), r.client(b)
			thaw := d.freeze(t)
			first(r, &d, onFollower)
			waited := startNATSClock(t, r.jetStream()).stopwatch()
			var calls sync.WaitGroup
			for _, q := range []*queue.Queue{onLeader, onFollower} {
				calls.Go(func() { r.enqueue(q, 1, "") })
			}
			calls.Wait()
			expectResumed(t, waited())
			expect.Equal(t, "the other server leads", b.Leads() && !a.Leads(), true)
			expect.Fails(t, expect.ErrorOf(a.Queue().Stats(r.ctx)), queue.ErrUnavailable, "disk does not answer")

			thaw()
			expect.Eventually(t, "it serves again", func() bool { return expect.ErrorOf(a.Queue().Stats(r.ctx)) == nil })
			expect.Equal(t, "jobs", r.total(a.Queue()), 2)
			r.leave(a, b)
			expectSameEvents(t, r.path("a.db"), r.path("b.db"))
		})
	}
}

func TestABusyLeaderKeepsTheLead(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(*rig, *queue.Queue){
		"a large batch": func(r *rig, q *queue.Queue) { r.enqueue(q, 30, strings.Repeat("x", 400<<10)) },
		"a compaction":  func(r *rig, q *queue.Queue) { expect.OK(r.t, q.Compact(r.ctx)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			d := disk{only: []store.Step{store.WriteFile, store.WriteBulk}}
			a := r.join("a.db", d.option)
			r.enqueue(a.Queue(), 1, "")
			thaw := d.freeze(t)
			var working sync.WaitGroup
			working.Go(func() { work(r, a.Queue()) })
			d.awaitHeldStep(t)
			time.Sleep(6 * time.Second) // A small step may take 5 s.
			thaw()
			working.Wait()
			expect.Equal(t, "it lost the lead", strings.Contains(r.log.String(), "no longer leads") || !a.Leads(), false)
		})
	}
}
