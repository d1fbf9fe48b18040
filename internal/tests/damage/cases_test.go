package damage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// write returns the closed queue that fill has made.
func write(t *testing.T, fill func(story)) image {
	path := tempPath(t)
	q, err := open(path)
	expect.OK(t, err)
	s := story{TB: t, Queue: q, worker: worker.New(q, worker.Name("worker"), worker.Concurrency(1))}
	worker.Handle(s.worker, task, s.handle)
	fill(s)
	expect.OK(t, q.Close())
	return imageOf(t, path)
}

func mustOpen(t *testing.T, path string, options ...queue.OpenOption) *queue.Queue {
	q, err := open(path, options...)
	expect.OK(t, err)
	t.Cleanup(func() { expect.OK(t, q.Close()) })
	return q
}

func TestADamagedPayloadStopsOnlyItsOwnJob(t *testing.T) {
	im := write(t, func(s story) { s.enqueueMany(5, "job") }).spoil(t, `"job 1."`).spoil(t, `"job 2."`)
	for _, concurrency := range []int{1, 16} {
		var log bytes.Buffer
		q := mustOpen(t, im.write(t), queue.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		w, ran := worker.New(q, worker.Concurrency(concurrency)), new(atomic.Int64)
		worker.Handle(w, task, func(context.Context, *worker.Job[string]) error { ran.Add(1); return nil })
		expect.OK(t, w.Drain(t.Context()))
		stats, err := q.Stats(t.Context())
		expect.OK(t, err)
		if ran.Load() != 3 || stats.Succeeded != 3 || stats.Dead != 2 {
			t.Errorf("%d jobs ran, and the counts are %+v", ran.Load(), stats.Counts)
		}
		if text := log.String(); strings.Count(text, "level=ERROR") != 2 || !strings.Contains(text, "job=2") || !strings.Contains(text, "events 3 to 3") {
			t.Errorf("the log is %s", text)
		}
		_, err = q.Get(t.Context(), 2)
		expectReport(t, err)
	}
}

func TestPruningGoesOnPastADamagedJob(t *testing.T) {
	q := mustOpen(t, write(t, func(s story) {
		s.enqueueMany(5, "job")
		expect.OK(t, s.worker.Drain(t.Context()))
	}).spoil(t, `"job 1."`).write(t))
	_, err := q.Prune(t.Context(), queue.PruneOptions{})
	expectReport(t, err)
	if errors.Is(err, queue.ErrOutcomeUnknown) {
		t.Errorf("the commit failed, and with it those of other callers: %v", err)
	}
	if stats, err := q.Stats(t.Context()); err != nil || stats.Succeeded != 1 {
		t.Errorf("left %d jobs; %v", stats.Succeeded, err)
	}
}

func TestDamageToAnOpenQueueIsFound(t *testing.T) {
	im := tell(t, sweepSize, false)
	kinds, end := pagesOf(t, im)
	for id := range end {
		if kinds[id] == "free" || kinds[id] == "" || kinds[id] == "meta" {
			continue
		}
		path := im.write(t)
		q := mustOpen(t, path)
		expect.OK(t, q.Verify(t.Context()))
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		expect.OK(t, err)
		_, err = file.WriteAt([]byte{im.file[id*pageSize+10] - 1}, int64(id*pageSize+10)) // One record fewer.
		expect.OK(t, errors.Join(err, file.Close()))
		expectReport(t, q.Verify(t.Context()))
	}
}

func TestSalvageNamesWhatBecameOfEachJob(t *testing.T) {
	sound := write(t, func(s story) {
		s.enqueue("finished and gone")
		s.enqueue("finished")
		expect.OK(t, s.worker.Drain(t.Context()))
		s.enqueue("child", queue.After(s.enqueue("parent", queue.Delay(never))))
		expect.OK(t, s.Pause(t.Context(), "mail-queue"))
		s.enqueue("newest", queue.Delay(never))
	})
	for _, c := range []struct {
		spoilt []string
		want   string
	}{
		{nil, "[] [] [] [] [] [] false"},
		{[]string{"finished and gone"}, "[{1 1}] [] [{1 1}] [] [] [] false"},
		{[]string{"result of 2."}, "[{7 7}] [] [] [] [{2 2}] [] false"},
		{[]string{"result of 2.", "last_job"}, "[{7 7}] [] [] [{2 2}] [] [] false"}, // The checkpoint is lost too.
		{[]string{`"parent"`}, "[{8 8}] [{3 3}] [] [] [] [{4 4}] false"},
		{[]string{"mail-queue"}, "[{10 10}] [] [] [{3 4}] [] [] true"},
		{[]string{"newest"}, "[{11 11}] [{5 5}] [] [] [] [] false"},
	} {
		im := sound
		for _, text := range c.spoilt {
			im = im.spoil(t, text)
		}
		path := im.write(t)
		l, err := queue.Salvage(t.Context(), path, path+".saved")
		expect.OK(t, err)
		expect.Equal(t, fmt.Sprint("the losses without ", c.spoilt), fmt.Sprint(l.Events, l.Jobs, l.FinishedJobs, l.MayRunAgain, l.Mended, l.Cancelled, l.Settings), c.want)
		if again, err := queue.AssessLosses(t.Context(), path+".saved"); err != nil || !again.None() {
			t.Errorf("without %q: the new queue has the losses %+v; %v", c.spoilt, again, err)
		}
		if job, err := task.Enqueue(t.Context(), mustOpen(t, path+".saved"), "new"); err != nil || job.ID != 6 {
			t.Errorf("without %q: the next id is %d; %v", c.spoilt, job.ID, err)
		}
	}
}

func TestSalvageOverwritesNothing(t *testing.T) {
	im := tell(t, 2, false)
	path := im.write(t)
	for _, name := range []string{path, path + wal.Suffix, path + ".lock"} {
		if _, err := queue.Salvage(t.Context(), path, name); err == nil {
			t.Errorf("salvaged to %s", name)
		}
	}
	im.expectAt(t, path, "refusals")
	mustOpen(t, path)
	expect.Fails(t, expect.ErrorOf(queue.Salvage(t.Context(), path, path+".saved")), errs.ErrLocked)
	for _, content := range []string{"", "SQLite format 3\x00" + strings.Repeat("\x00", 20_000)} {
		if _, err := queue.Salvage(t.Context(), image{file: []byte(content)}.write(t), path+".saved"); !errors.Is(err, queue.ErrNotQueue) {
			t.Errorf("from %.15q: got %v", content, err)
		}
	}
	expect.Fails(t, expect.ErrorOf(os.Stat(path+".saved")), fs.ErrNotExist)
}
