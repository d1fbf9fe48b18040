package testqueue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// MustEnqueue is [queue.Queue.Enqueue].
func (q *Rig) MustEnqueue(task string, payload any, options ...queue.Option) queue.Job {
	q.T.Helper()
	job, err := q.Enqueue(q.Ctx, task, payload, options...)
	q.OK(err)
	return job
}

// MustEnqueueMany is [queue.Queue.EnqueueMany].
func (q *Rig) MustEnqueueMany(requests ...queue.Request) []queue.Job {
	q.T.Helper()
	jobs, err := q.EnqueueMany(q.Ctx, requests)
	q.OK(err)
	return jobs
}

// MustGet is [queue.Queue.Get].
func (q *Rig) MustGet(id int64) queue.Job {
	q.T.Helper()
	job, err := q.Get(q.Ctx, id)
	q.OK(err)
	return job
}

// MustWait is [queue.Queue.Wait].
func (q *Rig) MustWait(id int64) queue.Job {
	q.T.Helper()
	job, err := q.Wait(q.Ctx, id)
	q.OK(err)
	return job
}

// MustStats is [queue.Queue.Stats].
func (q *Rig) MustStats() queue.Stats {
	q.T.Helper()
	stats, err := q.Stats(q.Ctx)
	q.OK(err)
	return stats
}

// MustHistory is [queue.Queue.History].
func (q *Rig) MustHistory(id int64) []queue.Change {
	q.T.Helper()
	history, err := q.History(q.Ctx, id)
	q.OK(err)
	return history
}

// MustWorkers is [queue.Queue.Workers].
func (q *Rig) MustWorkers() []queue.WorkerStatus {
	q.T.Helper()
	workers, err := q.Workers(q.Ctx)
	q.OK(err)
	return workers
}

// MustSettings is [queue.Queue.Settings].
func (q *Rig) MustSettings() queue.Settings {
	q.T.Helper()
	settings, err := q.Settings(q.Ctx)
	q.OK(err)
	return settings
}

// MustExplain is [queue.Queue.Explain].
func (q *Rig) MustExplain(id int64) queue.Explanation {
	q.T.Helper()
	explanation, err := q.Explain(q.Ctx, id)
	q.OK(err)
	return explanation
}

// MustPrune is [queue.Queue.Prune].
func (q *Rig) MustPrune(options queue.PruneOptions) int64 {
	q.T.Helper()
	pruned, err := q.Prune(q.Ctx, options)
	q.OK(err)
	return pruned
}

// MustList is [queue.Queue.List].
func (q *Rig) MustList(filter queue.Filter) []queue.Job {
	q.T.Helper()
	return expect.All(q.T, q.List(q.Ctx, filter))
}

// MustEvents is [queue.Queue.Events].
func (q *Rig) MustEvents(from int64, options ...queue.EventOption) []queue.Event {
	q.T.Helper()
	return expect.All(q.T, q.Events(q.Ctx, from, options...))
}

// EnqueueN adds jobs whose payloads count from 1.
func (q *Rig) EnqueueN(task string, n int, options ...queue.Option) {
	q.T.Helper()
	payloads := make([]int, n)
	for i := range payloads {
		payloads[i] = i + 1
	}
	q.OK(expect.ErrorOf(queue.NewTask[int](task).EnqueueMany(q.Ctx, q.Queue, payloads, options...)))
}

// Story tells a job's events, notes aside, in a line like "enqueued claimed failed:panic".
func Story(history []queue.Change) string {
	var words []string
	for _, change := range history {
		if change.Kind != queue.EventNoted {
			words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s%s", change.Kind, change.Cause, change.Reason), ":"))
		}
	}
	return strings.Join(words, " ")
}

// ExpectStory compares a job's [Story].
func (q *Rig) ExpectStory(id int64, want string) {
	q.T.Helper()
	expect.Equal(q.T, fmt.Sprint("the story of job ", id), Story(q.MustHistory(id)), want)
}

// ExpectState compares a job's state.
func (q *Rig) ExpectState(id int64, want queue.State) {
	q.T.Helper()
	expect.Equal(q.T, fmt.Sprint("the state of job ", id), q.MustGet(id).State, want)
}

// Notes returns a job's notes of one kind.
func (q *Rig) Notes(id int64, kind queue.NoteKind) []queue.Change {
	q.T.Helper()
	return slices.DeleteFunc(q.MustHistory(id), func(c queue.Change) bool { return c.Note != kind })
}
