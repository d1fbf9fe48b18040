package cluster_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestAnUnfinishedBatchIsSkipped(t *testing.T) {
	r := newRig(t)
	a, b := r.join("a.db"), r.join("b.db")
	r.enqueue(a.Queue(), 1, "")
	expect.OK(t, a.StorePart([]byte("the first half")))
	expect.Equal(t, "the next id", r.enqueue(b.Queue(), 1, "")[0].ID, 2)
	r.leave(a, b)
	expectSameEvents(t, r.path("a.db"), r.path("b.db"))
}

func TestADeposedLeaderGivesNoAnswerOfItsOwn(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]func(*rig, *queue.Queue){
		"a read":    func(r *rig, q *queue.Queue) { expect.Equal(r.t, "jobs", r.total(q), 1) },
		"a refusal": func(r *rig, q *queue.Queue) { expect.Fails(r.t, q.Cancel(r.ctx, 2), queue.ErrNotFound, "job 2") },
		"a write":   func(r *rig, q *queue.Queue) { expect.Equal(r.t, "the id", r.enqueue(q, 1, "")[0].ID, 2) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			a := r.join("a.db")
			r.enqueue(a.Queue(), 1, "")
			expect.OK(t, a.Usurp())
			call(r, a.Queue())
			expect.Equal(t, "terms begun before the answer", strings.Count(r.log.String(), "now leads"), 2)
		})
	}
}

func TestAnAlteredBatchStopsTheServers(t *testing.T) {
	r := newRig(t)
	a, b := r.join("a.db"), r.join("b.db")
	r.enqueue(a.Queue(), 1, "pay 10")
	last := expect.Must(r.stream().GetLastMsgForSubject(r.ctx, "rewindq.>"))
	expect.Must(r.jetStream().Publish(r.ctx, last.Subject, []byte(strings.Replace(string(last.Data), "pay 10", "pay 99", 1))))
	expect.Fails(t, r.stops(b, nil), cluster.ErrDiverged, "lost or altered")
	expect.Fails(t, r.stops(a, nil), cluster.ErrDiverged, "lost or altered")
	expect.Fails(t, expect.ErrorOf(a.Queue().Stats(r.ctx)), queue.ErrUnavailable, "has stopped")
}

func TestAStreamThatLostItsEndStopsTheServer(t *testing.T) {
	t.Parallel()
	for name, othersWrite := range map[string]bool{"and ends early": false, "and went on otherwise": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			a := r.join("a.db")
			r.enqueue(a.Queue(), 1, "kept")
			r.leave(a)
			r.stopNATS()
			expect.OK(t, os.CopyFS(r.path("earlier"), os.DirFS(r.nodes[0].Dir)))
			r.startNATS()
			a = r.join("a.db")
			r.enqueue(a.Queue(), 1, "lost by NATS")
			r.leave(a)
			r.stopNATS()
			r.nodes[0].Dir = r.path("earlier")
			r.startNATS()
			says := "the stream ends at message"
			if othersWrite {
				b := r.join("b.db")
				for range 5 {
					r.enqueue(b.Queue(), 1, "in its place")
				}
				says = "lost or altered"
			}
			expect.Fails(t, r.stops(r.tryJoin("a.db")), cluster.ErrDiverged, says)
			file := expect.Must(queue.Open(r.path("a.db"), queue.ReadOnly(), quiet))
			defer file.Close()
			expect.Equal(t, "the file's second job", string(expect.Must(file.Get(r.ctx, 2)).Payload), `"lost by NATS"`)
		})
	}
}

func TestAReplacedStreamStopsTheServers(t *testing.T) {
	r := newRig(t)
	a, b, c := r.join("a.db"), r.join("b.db"), r.join("c.db")
	r.enqueue(a.Queue(), 1, "")
	expect.OK(t, c.Queue().Close())
	expect.OK(t, r.jetStream().DeleteStream(r.ctx, "rewindq-default"))
	expect.Fails(t, r.stops(r.tryJoin("c.db")), cluster.ErrDiverged, "deleted or replaced")
	expect.Fails(t, r.stops(b, nil), cluster.ErrDiverged, "deleted or replaced")
	r.join("new.db")
	expect.Fails(t, r.stops(r.tryJoin("c.db")), cluster.ErrDiverged, "deleted or replaced")
	expect.Fails(t, r.stops(a, nil), cluster.ErrDiverged, "deleted or replaced")
}
