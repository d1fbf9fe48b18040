package cluster_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	queueserver "github.com/rewindq/rewindq/server"
)

// A disk holds back steps while it is frozen.
type disk struct {
	working sync.RWMutex
	only    []eventlog.Step // nil means all
}

func (d *disk) option(c *backend.Config) {
	c.Intercept = func(step eventlog.Step, do func() error) error {
		if d.only == nil || slices.Contains(d.only, step) {
			d.working.RLock()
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

// client uses the members in the order given.
func (r *rig) client(members ...*cluster.Member) *queue.Queue {
	const secret = "one-for-all"
	var urls []string
	for _, m := range members {
		s := httptest.NewServer(must(queueserver.New(m.Queue(), queueserver.Token(secret))))
		r.t.Cleanup(s.Close)
		urls = append(urls, s.URL)
	}
	q := must(queue.Open(strings.Join(urls, ","), queue.WithToken(secret), quiet))
	r.t.Cleanup(func() { ok(r.t, q.Close()) })
	return q
}

func TestALeaderWhoseDiskHangsGivesUpTheLead(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]func(*rig, *queue.Queue){
		"in a commit": func(*rig, *queue.Queue) {},
		"while it records its place": func(r *rig, q *queue.Queue) {
			r.total(q)
			time.Sleep(1500 * time.Millisecond) // It does so once a second.
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			var d disk
			a, b := r.join("a.db", d.option), r.join("b.db")
			onLeader, onFollower := r.client(a, b), r.client(b)
			thaw := d.freeze(t)
			first(r, onFollower)
			start := time.Now()
			var calls sync.WaitGroup
			for _, q := range []*queue.Queue{onLeader, onFollower} {
				calls.Go(func() { r.enqueue(q, 1, "") })
			}
			calls.Wait()
			equal(t, "service resumed within 10 s", time.Since(start) < 10*time.Second, true)
			equal(t, "the other server leads", b.Leads() && !a.Leads(), true)
			fails(t, errorOf(a.Queue().Stats(r.ctx)), queue.ErrUnavailable, "disk does not answer")

			thaw()
			eventually(t, "it serves again", func() bool { return errorOf(a.Queue().Stats(r.ctx)) == nil })
			equal(t, "jobs", r.total(a.Queue()), 2)
			r.leave(a, b)
			expectSameEvents(t, r.path("a.db"), r.path("b.db"))
		})
	}
}

func TestABusyLeaderKeepsTheLead(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(*rig, *queue.Queue){
		"a large batch": func(r *rig, q *queue.Queue) { r.enqueue(q, 30, strings.Repeat("x", 400<<10)) },
		"a compaction":  func(r *rig, q *queue.Queue) { ok(r.t, q.Compact(r.ctx)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			d := disk{only: []eventlog.Step{eventlog.WriteFile, eventlog.WriteBulk}}
			a := r.join("a.db", d.option)
			r.enqueue(a.Queue(), 1, "")
			time.AfterFunc(7*time.Second, d.freeze(t))
			work(r, a.Queue())
			equal(t, "it lost the lead", strings.Contains(r.log.String(), "no longer leads") || !a.Leads(), false)
		})
	}
}
