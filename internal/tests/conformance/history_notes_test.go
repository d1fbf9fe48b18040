package conformance_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/queue"
)

func (q *rig) notesOf(id int64, kind queue.NoteKind) (notes []queue.Event) {
	q.t.Helper()
	for _, change := range q.history(id) {
		if change.Note == kind {
			notes = append(notes, change.Event)
		}
	}
	return notes
}

func (q *rig) logOf(id int64) (lines []string) {
	q.t.Helper()
	for _, note := range q.notesOf(id, queue.NoteLog) {
		lines = append(lines, fmt.Sprintf("%d: %s", note.Attempt, note.Text))
	}
	return lines
}

func TestLogLinesAndProgressShowWhileTheAttemptRuns(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.Backoff(0, 0))
		noted := q.follow(queue.EventNoted)
		q.start(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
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
		q.until("the latest progress is stored", func() bool { return noted().Done == 3 })
		equal(t, "state", q.get(1).State, queue.Running)
		equal(t, "log", q.logOf(1), []string{`1: WARN no answer host="mail server"`, "2: reading rows=7 file.name=a.csv"})
		progress := q.notesOf(1, queue.NoteProgress)
		equal(t, "progress", []int64{progress[0].Done, progress[1].Done, progress[1].Total}, []int64{1, 3, 7})
	})
}

func TestAFloodOfNotesKeepsItsBeginningAndItsEnd(t *testing.T) {
	const calls = 5000
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error {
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
		equal(t, "log", q.logOf(1), want)
		progress := q.notesOf(1, queue.NoteProgress)
		equal(t, "the last progress", progress[len(progress)-1].Done, calls)
		equal(t, "progress is thinned out", len(progress) < 200, true)
	})
}

func TestALogLineIsCutAndHarmlessAndNoneFollowsTheAttempt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		var over *rawJob
		w := q.workerFor("task", func(_ context.Context, job *rawJob) error {
			over = job
			job.Logger().Info("\x1b[2J\xff\x00" + strings.Repeat("é", 1<<20))
			return nil
		})
		q.runOnce(w)
		over.Logger().Info("too late")
		over.Progress(1, 1)
		q.drain(w)
		history := q.history(1)
		equal(t, "events", len(history), 4)
		if line := history[2].Text; len(line) > 2100 || strings.ContainsAny(line, "\x1b\x00") || strings.ToValidUTF8(line, "") != line {
			t.Errorf("the line has %d bytes and begins %.40q", len(line), line)
		}
	})
}
