package conformance_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func (q *rig) logOf(id int64) (lines []string) {
	q.T.Helper()
	for _, note := range q.Notes(id, queue.NoteLog) {
		lines = append(lines, fmt.Sprintf("%d: %s", note.Attempt, note.Text))
	}
	return lines
}

func TestLogLinesAndProgressShowWhileTheAttemptRuns(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Backoff(0, 0))
		noted := q.follow(queue.EventNoted)
		q.Start(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			job.Logger().Debug("too fine to keep")
			if job.Attempt == 1 {
				job.Logger().Warn("no answer", "host", "mail server")
				return errBoom
			}
			job.Logger().With("rows", 7).WithGroup("file").Info("reading", "name", "a.csv")
			job.Progress(1, 7)
			job.Progress(3, 7)
			<-ctx.Done()
			return nil
		}))
		expect.Eventually(q.T, "the latest progress is stored", func() bool { return noted().Done == 3 })
		expect.Equal(t, "state", q.MustGet(1).State, queue.Running)
		expect.Equal(t, "log", q.logOf(1), []string{`1: WARN no answer host="mail server"`, "2: reading rows=7 file.name=a.csv"})
		progress := q.Notes(1, queue.NoteProgress)
		expect.Equal(t, "progress", []int64{progress[0].Done, progress[1].Done, progress[1].Total}, []int64{1, 3, 7})
	})
}

func TestAFloodOfNotesKeepsItsBeginningAndItsEnd(t *testing.T) {
	const calls = 5000
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			for _, n := range upTo(calls) {
				job.Logger().Info(fmt.Sprint(n))
				job.Progress(n, calls)
			}
			return errBoom
		}))
		var want []string
		for _, attempt := range upTo(2) {
			for _, n := range upTo(calls) {
				if n <= 200 || n > calls-50 {
					want = append(want, fmt.Sprintf("%d: %d", attempt, n))
				} else if n == 201 {
					want = append(want, fmt.Sprintf("%d: [… 4750 lines cut …]", attempt))
				}
			}
		}
		expect.Equal(t, "log", q.logOf(1), want)
		progress := q.Notes(1, queue.NoteProgress)
		expect.Equal(t, "the last progress", progress[len(progress)-1].Done, calls)
		expect.Equal(t, "progress is thinned out", len(progress) < 200, true)
	})
}

func TestALogLineIsCutAndHarmlessAndNoneFollowsTheAttempt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		var over *rawJob
		w := q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			over = job
			job.Logger().Info("\x1b[2J\xff\x00" + strings.Repeat("é", 1<<20))
			return nil
		})
		q.RunOnce(w)
		over.Logger().Info("too late")
		over.Progress(1, 1)
		q.Drain(w)
		history := q.MustHistory(1)
		expect.Equal(t, "events", len(history), 4)
		if line := history[2].Text; len(line) > 2100 || strings.ContainsAny(line, "\x1b\x00") || strings.ToValidUTF8(line, "") != line {
			t.Errorf("the line has %d bytes and begins %.40q", len(line), line)
		}
	})
}
