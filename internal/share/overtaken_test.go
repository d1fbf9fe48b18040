package share

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// An overtaker is a reader's clock. Every call reads it, and it then has a short-lived owner add a job.
type overtaker struct {
	clockwork.Clock
	t          *testing.T
	path       string
	writes     atomic.Int64
	readerOwns atomic.Bool // it has, at some time
}

func (o *overtaker) Now() time.Time {
	if isOwned(o.path) {
		o.readerOwns.Store(true)
	} else {
		o.write()
	}
	return o.Clock.Now()
}

func (o *overtaker) write() {
	writer := openAt(o.t, o.path, func(*backend.Config) {})
	expect.OK(o.t, errors.Join(<-enqueueLater(o.t, writer), writer.Close()))
	o.writes.Add(1)
}

func isOwned(path string) bool {
	lock, err := files.TryLock(lockPath(path))
	if err == nil {
		lock.Release()
	}
	return errors.Is(err, files.ErrHeld)
}

func newOvertakenReader(t *testing.T) (backend.Backend, *overtaker) {
	o := &overtaker{Clock: clockwork.NewRealClock(), t: t, path: filepath.Join(t.TempDir(), "q.db")}
	o.write()
	return openAt(t, o.path, func(c *backend.Config) { c.ReadOnly, c.Clock = true, o }), o
}

func TestAReadThatIsAlwaysOvertakenEndsAndGivesTheFileUp(t *testing.T) {
	for _, call := range []backend.Call{
		&backend.Verify{}, &backend.Errors{}, &backend.List{}, &backend.Events{},
		&backend.Prune{OlderThan: new(eventlog.Seconds(0)), DryRun: true},
		&backend.Get{ID: 1, Waits: backend.Waits{Wait: backend.Forever}}, // It must not wait as the owner.
	} {
		reader, o := newOvertakenReader(t)
		expect.OK(t, reader.Do(t.Context(), call))
		expect.Equal(t, "the reader was the owner", o.readerOwns.Load(), true)
		expect.Equal(t, "it still is", isOwned(o.path), false)
		expect.Fails(t, expect.ErrorOf(os.Stat(socketPath(o.path))), os.ErrNotExist)

		var stats backend.Stats
		expect.OK(t, reader.Do(t.Context(), &stats))
		expect.Equal(t, "jobs", stats.Reply.Total(), o.writes.Load())
	}
}

// borrowAt returns a read-only link on the route that it takes once a read has been overtaken.
func borrowAt(t *testing.T, path string) (*link, *route) {
	l := openAt(t, path, func(c *backend.Config) { c.ReadOnly = true }).(*link)
	losses := routeLosses{link: l}
	for range borrowAfter {
		losses.add(&backend.Verify{})
	}
	l.drop(l.current.Load())
	return l, expect.Must(l.route(t.Context()))
}

func closedQueue(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "q.db")
	expect.OK(t, openAt(t, path, func(*backend.Config) {}).Close())
	return path
}

func TestAReaderThatOwnsTheQueueServesWritersAndYields(t *testing.T) {
	path := closedQueue(t)
	reader, r := borrowAt(t, path)
	expect.Equal(t, "the reader is the owner", r.borrowed, true)
	writer := openAt(t, path, func(*backend.Config) {})
	expect.OK(t, <-enqueueLater(t, writer))
	expect.Fails(t, <-enqueueLater(t, reader), errs.ErrReadOnly)
	resume := reader.Yield()
	expect.OK(t, <-enqueueLater(t, writer))
	resume()
	expectJobs(t, reader, 2)
}

func TestAReaderNeverOwnsAQueueThatItMustNotWrite(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, path string){
		"of format 1": func(t *testing.T, path string) {
			sample := expect.Must(os.ReadFile("../tests/damage/testdata/format1/closed.db.gz"))
			expect.OK(t, os.WriteFile(path, expect.Must(io.ReadAll(expect.Must(gzip.NewReader(bytes.NewReader(sample))))), 0o600))
		},
		"of a cluster": func(t *testing.T, path string) {
			file := expect.Must(store.Open(path))
			expect.OK(t, errors.Join(file.SetMembership(store.Membership{Cluster: "c"}), file.Close()))
		},
		"whose lock is elsewhere": func(t *testing.T, path string) { expect.OK(t, os.Remove(lockPath(path))) },
		"that can have no socket": func(t *testing.T, path string) { expect.OK(t, os.Mkdir(socketPath(path), 0o700)) },
		"without write access": func(t *testing.T, path string) {
			expect.OK(t, os.Chmod(path, 0o400))
			if os.Geteuid() == 0 {
				t.Skip("root may write any file")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := closedQueue(t)
			prepare(t, path)
			before := expect.Must(os.ReadFile(path))
			reader, r := borrowAt(t, path)
			expect.OK(t, reader.Do(t.Context(), &backend.Stats{}))
			expect.Equal(t, "the reader is the owner", r.borrowed || isOwned(path), false)
			expect.Equal(t, "the file is as it was", bytes.Equal(expect.Must(os.ReadFile(path)), before), true)
		})
	}
}
