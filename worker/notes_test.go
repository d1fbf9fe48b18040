package worker_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q rig) logOf(h handler, options ...worker.Option) (lines []string) {
	q.enqueue(1)
	q.OK(q.newWorker(h, options...).Drain(q.T.Context()))
	for _, note := range q.notes(1, queue.NoteLog) {
		lines = append(lines, note.Text)
	}
	return lines
}

func TestAHandlersLogIsKeptInItsHistory(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		expect.Equal(t, "the log", q.logOf(func(_ context.Context, job *job) error {
			job.Logger().Debug("too fine")
			job.Logger().Info("sending", "to", "a b")
			job.Logger().With("try", 2).WithGroup("smtp").Warn("slow\x1b", "code", 421)
			return nil
		}), []string{`sending to="a b"`, `WARN slow\x1b try=2 smtp.code=421`})
	})
}

func TestALongLogKeepsBothEnds(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		lines := q.logOf(func(_ context.Context, job *job) error {
			job.Logger().Info(strings.Repeat("x", 1<<20))
			for i := 2; i <= 1000; i++ {
				job.Logger().Info("line", "n", i)
			}
			return nil
		})
		expect.Equal(t, "the long line was cut", len(lines[0]) <= 2<<10 && strings.Contains(lines[0], "bytes cut"), true)
		expect.Equal(t, "the middle", lines[199:202], []string{"line n=200", "[… 750 lines cut …]", "line n=951"})
		expect.Equal(t, "the end", lines[250:], []string{"line n=1000"})
	}, queue.WithLogger(nil))
}

func TestADaysProgressIsBoundedAndEndsWithTheLatest(t *testing.T) {
	const steps = 24 * 60 * 6
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		q.OK(q.newWorker(func(_ context.Context, job *job) error {
			for done := range int64(steps) {
				time.Sleep(10 * time.Second)
				job.Progress(done+1, steps)
			}
			return nil
		}).Drain(t.Context()))
		notes := q.notes(1, queue.NoteProgress)
		if len(notes) < 100 || len(notes) > 250 {
			t.Fatalf("%d notes were kept", len(notes))
		}
		expect.Equal(t, "first and last", []int64{notes[0].Done, notes[len(notes)-1].Done, notes[0].Total}, []int64{1, steps, steps})
	})
}
