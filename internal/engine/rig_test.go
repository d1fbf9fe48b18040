package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/intercept"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var errInjected = errors.New("injected fault")

type commitFunc = func(commit func() error) error

func refuse(func() error) error           { return errInjected }
func loseReply(commit func() error) error { return errors.Join(commit(), errInjected) }

// A rig is an engine on a real file and fake time, with the public API on top.
type rig struct {
	*queue.Queue
	t       *testing.T
	engine  *engine.Engine
	config  backend.Config
	commits atomic.Int64
	fault   atomic.Pointer[commitFunc]
}

func withRig(t *testing.T, test func(*testing.T, *rig), options ...queue.OpenOption) {
	synctest.Test(t, func(t *testing.T) {
		q := &rig{t: t, config: backend.DefaultConfig()}
		q.config.Path, q.config.Logger = filepath.Join(t.TempDir(), "q.db"), slog.New(slog.DiscardHandler)
		q.config.Intercept = intercept.Commits(func(commit func() error) error {
			q.commits.Add(1)
			if fault := q.fault.Load(); fault != nil {
				return (*fault)(commit)
			}
			return commit()
		})
		for _, option := range options {
			option(&q.config)
		}
		q.ok(store.Create(q.config.Path))
		q.open()
		t.Cleanup(func() {
			if err := errors.Join(q.Verify(context.Background()), q.Close()); err != nil {
				t.Errorf("the queue is unsound after the test: %v", err)
			}
		})
		test(t, q)
	})
}

func checkpointEvery(events int64) queue.OpenOption {
	return func(c *backend.Config) { c.CheckpointEvery = events }
}

func (q *rig) open() {
	var err error
	q.engine, err = engine.Open(&q.config)
	q.ok(err)
	q.Queue = backend.New[queue.Queue](q.engine, &q.config)
	synctest.Wait()
}

// restarts are the two ways in which an engine can follow another.
var restarts = map[string]func(q *rig, meanwhile func()){
	"after Close": func(q *rig, meanwhile func()) {
		q.ok(q.Close())
		meanwhile()
		q.open()
	},
	"after a crash": func(q *rig, meanwhile func()) {
		heal := q.wrapCommits(refuse) // The last checkpoint is all that Close adds.
		q.ok(q.Close())
		heal()
		meanwhile()
		q.open()
	},
}

func (q *rig) wrapCommits(fault commitFunc) (heal func()) {
	q.fault.Store(&fault)
	return func() { q.fault.Store(nil) }
}

// commitsOf counts the commits of f, and of all that it sets off.
func (q *rig) commitsOf(f func()) int64 {
	synctest.Wait()
	before := q.commits.Load()
	f()
	synctest.Wait()
	return q.commits.Load() - before
}

func (q *rig) do(call backend.Call) error { return q.engine.Do(q.t.Context(), call) }

var task = queue.NewTask[int]("task", queue.Backoff(0, 0))

func (q *rig) enqueue(n int, options ...queue.Option) {
	q.t.Helper()
	_, err := task.EnqueueMany(q.t.Context(), q.Queue, make([]int, n), options...)
	q.ok(err)
}

// start runs a worker until the test ends.
func (q *rig) start(handler func(*worker.Job[int]) error, options ...worker.Option) {
	w := worker.New(q.Queue, options...)
	worker.Handle(w, task, func(_ context.Context, job *worker.Job[int]) error { return handler(job) })
	ended := make(chan error)
	go func() { ended <- w.Run(q.t.Context()) }()
	q.t.Cleanup(func() { q.ok(<-ended) })
	synctest.Wait()
}

func (q *rig) stats() queue.Stats {
	q.t.Helper()
	stats, err := q.Stats(q.t.Context())
	q.ok(err)
	return stats
}

func (q *rig) ok(err error) {
	q.t.Helper()
	expect.OK(q.t, err)
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	expect.Equal(t, what, got, want)
}

var fails = expect.Fails

// expectStory compares a job's events with a line like "enqueued claimed noted:hello failed:lost".
func (q *rig) expectStory(id int64, want string) {
	q.t.Helper()
	history, err := q.History(q.t.Context(), id)
	q.ok(err)
	var words []string
	for _, c := range history {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s%s%s%s", c.Kind, c.Cause, c.Reason, c.Text, c.Result), ":"))
	}
	equal(q.t, fmt.Sprint("the story of job ", id), strings.Join(words, " "), want)
}
