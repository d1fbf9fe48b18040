package cluster_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// cancelAndPrune leaves gaps in the log.
func (r *rig) cancelAndPrune(q *queue.Queue, jobs ...queue.Job) {
	r.t.Helper()
	for _, job := range jobs {
		expect.OK(r.t, q.Cancel(r.ctx, job.ID))
	}
	expect.Equal(r.t, "pruned jobs", expect.Must(q.Prune(r.ctx, queue.PruneOptions{})), int64(len(jobs)))
}

func TestFromASingleFileAndBack(t *testing.T) {
	r := newRig(t)
	single := expect.Must(queue.Open(r.path("a.db"), quiet))
	jobs := r.enqueue(single, 10_000, "before the cluster")
	r.cancelAndPrune(single, jobs[2:5]...)
	expect.OK(t, single.Backup(r.ctx, r.path("copied.db")))
	expect.OK(t, single.Close())

	a, b, copied := r.join("a.db"), r.join("b.db"), r.join("copied.db")
	expect.Equal(t, "the founder warns", strings.Contains(r.log.String(), "no other machine has"), true)
	expect.Equal(t, "just the new file copied from the leader", r.copied("b.db") && !r.copied("copied.db"), true)
	r.cancelAndPrune(b.Queue(), jobs[0], r.enqueue(b.Queue(), 2, "in the cluster")[0])
	expect.OK(t, a.Queue().Compact(r.ctx))
	expect.OK(t, b.Queue().Compact(r.ctx))
	r.enqueue(b.Queue(), 1, "after compacting")
	r.leave(a, b, copied)
	expectSameEvents(t, r.path("a.db"), r.path("b.db"), r.path("copied.db"))

	for _, file := range []string{"a.db", "b.db"} {
		expect.Fails(t, expect.ErrorOf(queue.Open(r.path(file), quiet)), queue.ErrReadOnly, `belongs to the cluster "default"`)
	}
	looker := expect.Must(queue.Open(r.path("b.db"), queue.ReadOnly(), quiet))
	expect.OK(t, looker.Backup(r.ctx, r.path("alone.db")))
	expect.OK(t, looker.Close())
	alone := expect.Must(queue.Open(r.path("alone.db"), quiet))
	defer alone.Close()
	expect.Equal(t, "whether the next id is new", r.enqueue(alone, 1, "alone again")[0].ID >= 10_004, true)
	expect.Equal(t, "jobs", r.total(alone), 10_004-5)
}

func TestCompactingAFollowerSeesThePruningJustBefore(t *testing.T) {
	r := newRig(t)
	_, b := r.join("a.db"), r.join("b.db").Queue()
	jobs := r.enqueue(b, 4, testkit.Noise(400<<10))
	expect.OK(t, b.Verify(r.ctx))
	expect.Equal(t, "the file holds the jobs", expect.Must(b.Stats(r.ctx)).FileBytes > 1<<20, true)
	r.cancelAndPrune(b, jobs...)
	expect.OK(t, b.Compact(r.ctx))
	expect.Equal(t, "the file has shrunk", expect.Must(b.Stats(r.ctx)).FileBytes < 400<<10, true)
}

func TestAFileWithOtherHistoryIsLeftAlone(t *testing.T) {
	r := newRig(t)
	a := r.join("a.db")
	r.enqueue(a.Queue(), 1, "")
	expect.OK(t, a.Queue().Backup(r.ctx, r.path("fork.db")))
	for _, file := range []string{"fork.db", "stranger.db"} {
		q := expect.Must(queue.Open(r.path(file), quiet))
		r.enqueue(q, 1, "its own")
		expect.OK(t, q.Close())
		before := expect.Must(os.ReadFile(r.path(file)))
		expect.Fails(t, expect.ErrorOf(r.tryJoin(file)), cluster.ErrDiverged, "is left as it is")
		expect.Equal(t, "the file is unchanged", string(expect.Must(os.ReadFile(r.path(file)))) == string(before), true)
	}
}

func TestTheStreamIsTrimmedAndLateServersCatchUp(t *testing.T) {
	r := newRig(t)
	r.config.KeepBytes = 100 << 10
	a, b, away := r.join("a.db"), r.join("b.db"), r.join("away.db")
	early := r.enqueue(a.Queue(), 3, "seen by all")
	expect.OK(t, away.Queue().Close())
	away = r.join("away.db") // Joining catches up.
	expect.OK(t, away.Queue().Close())
	r.cancelAndPrune(a.Queue(), early[1], r.enqueue(a.Queue(), 1, "never seen")[0])
	for range 50 {
		r.enqueue(a.Queue(), 1, strings.Repeat("x", 10<<10))
	}
	stream := r.stream()
	expect.Eventually(t, "the stream is trimmed", func() bool { return expect.Must(stream.Info(r.ctx)).State.Bytes < 150<<10 })

	away, wiped := r.join("away.db"), r.join("wiped.db")
	expect.Equal(t, "just the late servers copied from the leader", r.copied("away.db") && r.copied("wiped.db") && !r.copied("b.db"), true)
	r.enqueue(wiped.Queue(), 1, "")
	r.leave(a, b, away, wiped)
	expectSameEvents(t, r.path("a.db"), r.path("b.db"), r.path("away.db"), r.path("wiped.db"))
}

func TestALoneServerKeepsTheStreamAndSaysSo(t *testing.T) {
	r := newRig(t)
	r.config.KeepBytes = 100 << 10
	a := r.join("a.db")
	for range 50 {
		r.enqueue(a.Queue(), 1, strings.Repeat("x", 10<<10))
	}
	expect.Eventually(t, "it warns", func() bool { return strings.Contains(r.log.String(), "start another server") })
	expect.Equal(t, "the stream's first message", expect.Must(r.stream().Info(r.ctx)).State.FirstSeq, 1)
}

func TestAServerThatStoresNothingHoldsTheStreamOnlyUpToTheReserve(t *testing.T) {
	r := newRig(t)
	r.config.KeepBytes = 10 << 10
	a, stream, lag := r.join("a.db"), r.stream(), r.stuckServer()
	for range 50 {
		lag()
		r.enqueue(a.Queue(), 1, strings.Repeat("x", 10<<10))
	}
	expect.Eventually(t, "the stream is trimmed", func() bool {
		lag()
		return expect.Must(stream.Info(r.ctx)).State.Bytes < 250<<10
	})
	expect.Equal(t, "the reserve is kept", expect.Must(stream.Info(r.ctx)).State.Bytes > 100<<10, true)
}
