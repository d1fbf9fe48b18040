package damage_test

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// crashedAfter returns the files of a queue that has acknowledged ten jobs in each of some commits,
// and the offset in its tail at which the frames end.
func crashedAfter(t *testing.T, commits int) (im image, end int) {
	synctest.Test(t, func(t *testing.T) { // On a clock that stands still, the queue is never quiet.
		path := tempPath(t)
		q := mustOpen(t, path)
		for range commits {
			_, err := task.EnqueueMany(t.Context(), q, make([]string, 10))
			expect.OK(t, err)
		}
		im = imageOf(t, path)
	})
	for end = blockSize; bytes.Equal(im.tail[end:end+8], im.tail[:8]); {
		end += blockSize
	}
	return im, end
}

func TestZeroedFramesAtTheEndOfTheTailAreDamage(t *testing.T) {
	im, end := crashedAfter(t, 100)
	clear(im.tail[end-32*blockSize : end])
	path := im.write(t)
	for _, options := range [][]queue.OpenOption{{queue.ReadOnly()}, nil} {
		_, err := open(path, options...)
		expect.Fails(t, err, queue.ErrDamaged, wal.Suffix, "salvage")
	}
	im.expectAt(t, path, "refusals")
	losses, err := queue.Salvage(t.Context(), path, path+".saved")
	expect.OK(t, err)
	expect.Equal(t, "the first job that may be lost", losses.JobsFrom, 681)
	job, err := task.Enqueue(t.Context(), mustOpen(t, path+".saved"), "new")
	if err != nil || job.ID <= 1000 {
		t.Errorf("the next id is %d; %v", job.ID, err)
	}
}

func TestOneBadFrameIsDroppedAndLoggedAndItsIDsAreSkipped(t *testing.T) {
	im, end := crashedAfter(t, 20)
	clear(im.tail[end-blockSize : end])
	var log bytes.Buffer
	q := mustOpen(t, im.write(t), queue.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	expect.Contains(t, log.String(), "level=WARN", "dropped one bad frame", "after_event=190")
	job, err := task.Enqueue(t.Context(), q, "new")
	if err != nil || job.ID <= 200 {
		t.Errorf("the next id is %d; %v", job.ID, err)
	}
	expect.OK(t, q.Verify(t.Context()))
}

func TestSalvageCrossesSkippedIDs(t *testing.T) {
	backup := tempPath(t)
	write(t, func(s story) {
		s.enqueue("before")
		expect.OK(t, s.Backup(t.Context(), backup))
	})
	q := mustOpen(t, backup)
	_, err := task.Enqueue(t.Context(), q, "after")
	expect.OK(t, errors.Join(err, q.Close()))
	events, err := collect(mustOpen(t, backup, queue.ReadOnly()).Events(t.Context(), 2, queue.OfKind(queue.EventIDsSkipped)))
	expect.OK(t, err)
	var skipped codec.Entry
	expect.OK(t, skipped.Parse(archive.RunOf(&events[0])[codec.LengthSize:]))
	sound := imageOf(t, backup)
	for _, im := range []image{sound, sound.spoil(t, string(skipped.Body))} {
		path := im.write(t)
		_, err := queue.Salvage(t.Context(), path, path+".saved")
		expect.OK(t, err)
		stats, err := mustOpen(t, path+".saved").Stats(t.Context())
		expect.OK(t, err)
		expect.Equal(t, "jobs saved", stats.Queued, 2)
	}
}

func TestAnOwnerStopsWhenItsFileIsOverwritten(t *testing.T) {
	for _, commits := range []int{2, 30} { // without a tail, and with one
		path, backup := tempPath(t), tempPath(t)
		q, err := open(path)
		expect.OK(t, err)
		expect.OK(t, q.Backup(t.Context(), backup))
		for range commits {
			_, err := task.Enqueue(t.Context(), q, "job")
			expect.OK(t, err)
		}
		copied := imageOf(t, backup).file
		expect.OK(t, os.WriteFile(path, copied, 0o600))
		for range 3 {
			_, err = task.Enqueue(t.Context(), q, "job")
			expect.Fails(t, err, queue.ErrMoved)
		}
		_ = q.Close() // It has nowhere to put its tail.
		if !bytes.Equal(imageOf(t, path).file, copied) {
			t.Errorf("after %d commits, the owner has written to the copy", commits)
		}
		expect.OK(t, mustOpen(t, path).Verify(t.Context()))
	}
}

func TestAPanicInTheWriterIsNoDamage(t *testing.T) {
	var buggy atomic.Bool
	q := mustOpen(t, tempPath(t), func(c *backend.Config) {
		c.Clock = buggyClock{c.Clock, &buggy}
	})
	buggy.Store(true)
	err := q.Pause(t.Context(), "mail")
	expect.Fails(t, err, queue.ErrOutcomeUnknown, "bug", "nil map", "buggyClock")
	if errors.Is(err, queue.ErrDamaged) || strings.Contains(err.Error(), "salvage") {
		t.Errorf("a bug is reported as damage: %v", err)
	}
	expect.OK(t, errors.Join(q.Pause(t.Context(), "mail"), q.Verify(t.Context())))
}

// A buggyClock panics once, when the writer asks it the time.
type buggyClock struct {
	clockwork.Clock
	armed *atomic.Bool
}

func (c buggyClock) Now() time.Time {
	if bytes.Contains(debug.Stack(), []byte("engine.(*writer)")) && c.armed.Swap(false) {
		var missing map[int]int
		missing[0]++ //nolint:staticcheck // This is the bug.
	}
	return c.Clock.Now()
}
