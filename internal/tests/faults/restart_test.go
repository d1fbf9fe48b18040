//go:build linux

package faults_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A camera copies a queue's folder before and after each step, as a kill there would leave it.
type camera struct {
	t      *testing.T
	folder string
	mu     sync.Mutex
	on     bool
	shots  []shot
}

type shot struct{ when, folder string }

func (c *camera) intercept(step store.Step, do func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shoot("before " + string(step))
	defer c.shoot("after " + string(step))
	return do()
}

func (c *camera) shoot(when string) {
	if c.on {
		c.shots = append(c.shots, shot{when, c.t.TempDir()})
		if err := os.CopyFS(c.shots[len(c.shots)-1].folder, os.DirFS(c.folder)); err != nil {
			c.t.Error(err)
		}
	}
}

func (c *camera) turn(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shoot("afterwards")
	c.on = on
	c.shoot("just before")
}

func TestARestartAroundUpkeepKeepsJobsAndStates(t *testing.T) {
	for chore, wantStep := range map[activity]store.Step{checkpoint: store.MoveTail, prune: store.WriteFile, compact: store.WriteBulk} {
		t.Run(string(chore), func(t *testing.T) {
			c := &camera{t: t, folder: t.TempDir()}
			q, err := queue.Open(filepath.Join(c.folder, "q.db"), func(config *backend.Config) {
				config.Logger = slog.New(slog.DiscardHandler)
				config.Alone, config.Intercept, config.CheckpointEvery = true, c.intercept, 3
			})
			expect.OK(t, err)
			defer q.Close()
			before := makeHistory(t, q)
			c.turn(true)
			expect.OK(t, chore.do(t.Context(), q, ""))
			c.turn(false)
			after := jobsOf(t, q)
			if changed := !reflect.DeepEqual(before, after); changed != (chore == prune) {
				t.Fatalf("%d jobs became %d", len(before), len(after))
			}

			want, met := before, false
			for _, s := range c.shots {
				if s.when == "after "+string(wantStep) {
					want, met = after, true
				}
				expectRestart(t, s, want)
			}
			if !met {
				t.Errorf("there was no step %q", wantStep)
			}
		})
	}
}

// makeHistory leaves jobs in every state that needs no live worker.
func makeHistory(t *testing.T, q *queue.Queue) []queue.Job {
	ctx, w := t.Context(), worker.New(q)
	worker.Handle(w, orders, handle)
	for _, f := range []fate{"", failsOnce, dies, takesSteps, "", ""} {
		expect.OK(t, expect.ErrorOf(orders.Enqueue(ctx, q, order{Fate: f}, queue.Backoff(time.Hour, time.Hour))))
		expect.OK(t, w.Drain(ctx))
	}
	expect.OK(t, expect.ErrorOf(q.EnqueueMany(ctx, []queue.Request{
		orders.Request(order{}), orders.Request(order{}, queue.AfterEntries(0)), orders.Request(order{}),
	})))
	expect.OK(t, errors.Join(q.Cancel(ctx, 9), q.Pause(ctx, "other")))
	return jobsOf(t, q)
}

func expectRestart(t *testing.T, s shot, want []queue.Job) {
	q, err := queue.Open(filepath.Join(s.folder, "q.db"))
	expect.OK(t, err)
	expect.Equal(t, "the jobs after a restart "+s.when, jobsOf(t, q), want)
	expect.OK(t, testqueue.VerifyAndClose(q))
}

func jobsOf(t *testing.T, q *queue.Queue) []queue.Job {
	return expect.All(t, q.List(t.Context(), queue.Filter{}))
}
