//go:build linux

package process_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// A site is a folder with one queue, and the processes that a test starts on it.
type site struct {
	t       *testing.T
	folder  string
	path    string
	scratch string // for all other files
	named   int
}

// newSite also makes the test parallel.
func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, folder: t.TempDir(), scratch: t.TempDir()}
	s.path = filepath.Join(s.folder, "q.db")
	return s
}

func (s *site) newName(kind string) string {
	s.named++
	return fmt.Sprint(kind, "-", s.named)
}

// open opens the queue in the test's own process, until the test ends.
func (s *site) open(options ...queue.OpenOption) *queue.Queue {
	s.t.Helper()
	q := expect.Must(queue.Open(s.path, options...))
	s.t.Cleanup(func() { _ = q.Close() })
	return q
}

// look is how a test asks without ever becoming the owner.
func look[V any](s *site, ask func(*queue.Queue) (V, error)) V {
	s.t.Helper()
	q := expect.Must(queue.Open(s.path, queue.ReadOnly()))
	defer q.Close()
	return expect.Must(ask(q))
}

// enqueue adds n jobs and returns the id of the first. It leaves the queue's owner, if any, as it was.
func (s *site) enqueue(task queue.Task[ticket], n int, payload ticket) int64 {
	s.t.Helper()
	tickets := make([]ticket, n)
	for i := range tickets {
		tickets[i], tickets[i].Place = payload, i
	}
	q := s.open()
	defer q.Close()
	return expect.Must(task.EnqueueMany(s.t.Context(), q, tickets))[0].ID
}

// compact leaves the queue's owner as it was.
func (s *site) compact() {
	s.t.Helper()
	q := s.open()
	expect.OK(s.t, errors.Join(q.Compact(s.t.Context()), q.Close()))
}

func (s *site) stats() queue.Stats {
	s.t.Helper()
	return look(s, func(q *queue.Queue) (queue.Stats, error) { return q.Stats(s.t.Context()) })
}

func (s *site) job(id int64) queue.Job {
	s.t.Helper()
	return look(s, func(q *queue.Queue) (queue.Job, error) { return q.Get(s.t.Context(), id) })
}

func (s *site) jobs() []queue.Job {
	s.t.Helper()
	return look(s, func(q *queue.Queue) ([]queue.Job, error) {
		return expect.All(s.t, q.List(s.t.Context(), queue.Filter{})), nil
	})
}

func (s *site) workers() []queue.WorkerStatus {
	s.t.Helper()
	return look(s, func(q *queue.Queue) ([]queue.WorkerStatus, error) { return q.Workers(s.t.Context()) })
}

func (s *site) awaitWorkers(n int) {
	s.t.Helper()
	expect.Eventually(s.t, fmt.Sprint(n, " workers are connected"), func() bool {
		_, err := os.Stat(s.path)
		return err == nil && len(s.workers()) == n
	})
}

func (s *site) awaitState(id int64, state queue.State) {
	s.t.Helper()
	expect.Eventually(s.t, fmt.Sprint("job ", id, " is ", state), func() bool { return s.job(id).State == state })
}

func (s *site) expectStory(id int64, want string) {
	s.t.Helper()
	history := look(s, func(q *queue.Queue) ([]queue.Change, error) { return q.History(s.t.Context(), id) })
	expect.Equal(s.t, fmt.Sprint("the story of job ", id), testqueue.Story(history), want)
}

const (
	ranOnce  = "enqueued claimed succeeded"
	lostOnce = "enqueued claimed failed:lost retried claimed succeeded"
)

func (s *site) verify() {
	s.t.Helper()
	look(s, func(q *queue.Queue) (any, error) { return nil, q.Verify(s.t.Context()) })
}

// owner returns the id of the process that serves the queue's socket, once one does.
func (s *site) owner() (pid int) {
	s.t.Helper()
	expect.Eventually(s.t, "the queue has an owner", func() bool {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: s.path + ".sock"})
		if err != nil {
			return false
		}
		defer conn.Close()
		expect.OK(s.t, expect.Must(conn.SyscallConn()).Control(func(fd uintptr) {
			pid = int(expect.Must(syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)).Pid)
		}))
		return true
	})
	return pid
}

// files returns the names in the queue's folder.
func (s *site) files() (names []string) {
	s.t.Helper()
	for _, entry := range expect.Must(os.ReadDir(s.folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func (s *site) expectFiles(names ...string) {
	s.t.Helper()
	expect.Equal(s.t, "the files beside the queue", fmt.Sprint(s.files()), fmt.Sprint(names))
}

// touch makes a file where the site's commands run.
func (s *site) touch(name string) {
	s.t.Helper()
	expect.OK(s.t, os.WriteFile(filepath.Join(s.scratch, name), nil, 0o600))
}
