package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calendar"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/internal/rules"
)

// Settings returns the pauses, limits, schedules, schemas and retention that are set.
// To set them again, on this queue or another, see [LimitsOf], [ScheduleOf] and [RetentionOf].
func (q *Queue) Settings(ctx context.Context) (Settings, error) { return Past{q: q}.Settings(ctx) }

// Settings is [Queue.Settings] at the point.
func (p Past) Settings(ctx context.Context) (Settings, error) {
	call := &backend.Settings{At: p.point}
	return answer(ctx, p.q, call, &call.Reply)
}

// Pause keeps a named queue's jobs from starting. Those that are running go on,
// and more can be enqueued.
func (q *Queue) Pause(ctx context.Context, name string) error {
	return q.do(ctx, &backend.SetPaused{Queue: name, Paused: true})
}

// Resume undoes [Queue.Pause].
func (q *Queue) Resume(ctx context.Context, name string) error {
	return q.do(ctx, &backend.SetPaused{Queue: name})
}

// A Limit holds back a named queue's jobs, across all workers. Other queues and
// keys are never held up by it.
type Limit struct {
	// Concurrency is the most jobs that run at once. 0 means no limit, or for a key, one.
	Concurrency int
	// Rate is the most attempts that start in any span of Per. 0 means no limit.
	Rate int
	Per  time.Duration // a second, if Rate is set and Per is not
	// PerKey applies the limit to each [Key] in the queue, and not to the queue as a
	// whole. A queue can have one limit of each sort. Jobs without a key ignore this one.
	PerKey bool
}

func (l Limit) call(name string) *backend.SetLimit {
	if l.Rate != 0 {
		l.Per = cmp.Or(l.Per, time.Second)
	}
	return &backend.SetLimit{Queue: name, PerKey: l.PerKey, Limit: StoredLimit{Concurrency: l.Concurrency, Rate: l.Rate, Per: Seconds(l.Per)}}
}

// LimitsOf returns what to pass to [Queue.SetLimit] for the two limits in a named queue's settings.
func LimitsOf(s QueueSettings) (own, perKey Limit) {
	return Limit{s.Limit.Concurrency, s.Limit.Rate, s.Limit.Per.Duration(), false},
		Limit{s.PerKey.Concurrency, s.PerKey.Rate, s.PerKey.Per.Duration(), true}
}

// Check returns the error that any queue would refuse the limit with, or nil.
func (l Limit) Check() error { return rules.CheckLimit(l.call("").Limit) }

// SetLimit replaces a named queue's limit. One without Concurrency and Rate removes it.
// Starts count towards a rate only if one was set then, and for that rate's period.
func (q *Queue) SetLimit(ctx context.Context, name string, limit Limit) error {
	return q.do(ctx, limit.call(name))
}

// A Schedule enqueues a job at each tick of a cron expression or an interval.
//
// Each tick fires once, whatever the restarts and the number of processes, while
// any process has the queue open for writing. After downtime there is one make-up
// run. When clocks change, a time that is skipped fires just after the gap and one
// that is repeated fires once, while an expression for every hour follows real time.
type Schedule struct {
	Name string
	// Cron has five fields, or six with seconds first, or is a word such as @daily. See also [Every].
	Cron string
	Zone string // such as Europe/Berlin; UTC if unset
	// Job is what to enqueue. With [Unique], a tick is skipped while the last job is unfinished.
	Job Request
}

// ScheduleOf returns what to pass to [Queue.SetSchedule] for a schedule as it is set.
func ScheduleOf(s ScheduleStatus) Schedule {
	asSet := func(job *newJob) error {
		spec := s.Spec
		spec.Task, spec.Headers = job.Task, maps.Clone(s.Headers)
		*job = newJob{Spec: spec, MaxAttempts: rules.Attempts(s.MaxAttempts), Backoff: &s.Backoff}
		return nil
	}
	return Schedule{Name: s.Name, Cron: s.Cron, Zone: s.Zone, Job: Request{Task: s.Task, Payload: s.Payload, Options: []Option{asSet}}}
}

// Every is the [Schedule.Cron] of an interval of a second or more, counted from when it is first set.
func Every(d time.Duration) string { return calendar.EveryPrefix + d.String() }

func (s Schedule) call() (*backend.SetSchedule, error) {
	call := &backend.SetSchedule{NewSchedule: rules.NewSchedule{Name: s.Name, Cron: s.Cron, Zone: s.Zone}}
	return call, s.Job.fill(&call.Job)
}

// Check returns the error that any queue would refuse the schedule with, or nil.
func (s Schedule) Check() error {
	call, err := s.call()
	return cmp.Or(err, call.Check(time.Now()))
}

// SetSchedule adds a schedule, or changes the one of that name. Its next run stays
// as it is unless its Cron or Zone changes.
func (q *Queue) SetSchedule(ctx context.Context, s Schedule) error {
	call, err := s.call()
	if err != nil {
		return err
	}
	return q.do(ctx, call)
}

// RemoveSchedule stops a schedule, or returns [ErrNotFound]. Its jobs stay.
func (q *Queue) RemoveSchedule(ctx context.Context, name string) error {
	return q.do(ctx, &backend.RemoveSchedule{Name: name})
}

// SetSchema makes every later enqueue of a task fail with [ErrInvalid], naming the
// field, unless its payload fits a JSON Schema. The schema can refer only to its own
// parts, never to a file or a URL. Nil removes it.
//
// A schedule whose payload does not fit is held until it does, and then has one make-up
// run. So to change both, set the schema first.
func (q *Queue) SetSchema(ctx context.Context, task string, schema []byte) error {
	text, err := compactSchema(schema)
	if err != nil {
		return err
	}
	return q.do(ctx, &backend.SetSchema{Task: task, Schema: text})
}

// CheckSchema returns the error that any queue would refuse a schema with, or nil.
func CheckSchema(schema []byte) error {
	text, err := compactSchema(schema)
	return cmp.Or(err, rules.CheckSchema(text))
}

func compactSchema(schema []byte) (json.RawMessage, error) {
	if schema == nil {
		return nil, nil
	}
	text, err := jsonvalue.EncodeExact(json.RawMessage(schema))
	if err != nil {
		return nil, errs.Invalid("the schema is not JSON: %v", err)
	}
	return text, nil
}
