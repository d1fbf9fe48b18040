package props_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

// The sets are small, so that jobs tie and compete.
var (
	handledTasks = []string{"mail", "resize", "bill"}
	taskNames    = []string{"mail", "resize", "mail", "bill", "typo"}
	queueNames   = []string{"default", "fast", "slow"}
	// Payloads and errors are made of words that no stack or message of the product holds.
	words = []string{"mango", "Papaya", "guava-ñ"}
	waits = []time.Duration{0, time.Second, 5 * time.Second, time.Minute, 10 * time.Minute, 3 * time.Hour}
	// A timeout also runs on real time, which must never reach it.
	timeouts = []time.Duration{10 * time.Minute, time.Hour}
)

// An order is the payload that handlers expect.
type order struct {
	Word string `json:"word"`
}

func pick[T any](t *rapid.T, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(t, label)
}

// pickSome is not SliceOfDistinct, whose rejected draws from so small a set spoil shrinking.
func pickSome[S ~string](t *rapid.T, from []S) []S {
	return slices.DeleteFunc(slices.Clone(from), func(name S) bool { return rapid.Bool().Draw(t, "not "+string(name)) })
}

// A request is a job to enqueue, as the queue and the model are each told of it.
type request struct {
	task     string
	payload  json.RawMessage
	options  []queue.Option
	settings settings

	after        []int64
	afterEntries []int
}

func (r request) public() queue.Request {
	return queue.Request{Task: r.task, Payload: r.payload, Options: r.options}
}

var (
	jobOptions      = []string{"priority", "attempts", "backoff", "timeout", "queue", "delay", "run at"}
	scheduleOptions = []string{"priority", "attempts", "backoff", "timeout", "queue"}
)

func drawRequest(t *rapid.T, now time.Time, options []string) request {
	r := request{task: pick(t, "task", taskNames...), settings: defaultSettings(now)}
	const fits, fitsWithExtras, fitsNoOrder = `{"word":%q}`, `{"z":1.50,"word":%q,"a":["<&>"]}`, `[%q]`
	shape := pick(t, "payload", fits, fitsWithExtras, fits, fits, fits, fitsNoOrder, fits)
	r.payload = fmt.Appendf(nil, shape, pick(t, "word", words...))
	for range rapid.IntRange(0, 5).Draw(t, "options") {
		r.options = append(r.options, drawOption(t, pick(t, "option", options...), now, &r.settings))
	}
	return r
}

// drawOption also applies the option to s.
func drawOption(t *rapid.T, option string, now time.Time, s *settings) queue.Option {
	switch option {
	case "priority":
		s.priority = rapid.IntRange(-1, 2).Draw(t, "priority")
		return queue.Priority(s.priority)
	case "attempts":
		s.maxAttempts = pick(t, "attempts", 1, 2, 6)
		return queue.MaxAttempts(s.maxAttempts)
	case "backoff":
		s.base = pick(t, "base", waits...)
		s.limit = s.base * pick[time.Duration](t, "limit over base", 3, 1, 100)
		return queue.Backoff(s.base, s.limit)
	case "timeout":
		s.timeout = pick(t, "timeout", timeouts...)
		return queue.Timeout(s.timeout)
	case "queue":
		s.queue = pick(t, "queue", queueNames...)
		return queue.InQueue(s.queue)
	case "delay":
		delay := pick(t, "delay", waits...)
		s.runAt = now.Add(delay)
		return queue.Delay(delay)
	default:
		s.runAt = now.Add(pick(t, "from now", -time.Minute, time.Minute, -time.Hour, time.Nanosecond))
		return queue.RunAt(s.runAt.In(time.FixedZone("east", 3*60*60)))
	}
}

func drawProfile(t *rapid.T) profile {
	p := profile{Name: pick(t, "worker", "ada", "bob"), Tasks: handledTasks}
	if rapid.Bool().Draw(t, "some tasks only") {
		p.Tasks = pickSome(t, handledTasks)
	}
	if pick(t, "some queues only", false, false, true) {
		p.Queues = pickSome(t, queueNames)
	}
	return p
}

func drawEnding(t *rapid.T) ending {
	return ending{
		How:  pick(t, "handler", returnsError, returnsResult, panics, asksForRetry, asksForASnooze, givesUp, succeeds),
		Text: pick(t, "word", words...),
		Wait: pick(t, "wait", waits...),
	}
}

// drawID favours the jobs that are wanted, and otherwise gives any id, used or not.
func drawID(t *rapid.T, m *model, wanted func(*job) bool) int64 {
	if jobs := m.where(wanted); len(jobs) > 0 && pick(t, "aim", true, true, true, false) {
		return jobs[rapid.IntRange(0, len(jobs)-1).Draw(t, "candidate")].ID
	}
	return drawAnyID(t, m)
}

// drawAnyID favours the latest ids, and may give one that was never given out or was pruned.
func drawAnyID(t *rapid.T, m *model) int64 {
	ids := []int64{m.lastID + 1, m.lastID}
	for _, j := range slices.Backward(m.jobs) {
		ids = append(ids, j.ID, j.ID-1)
	}
	return pick(t, "id", slices.Compact(ids)...)
}

func drawFilter(t *rapid.T, m *model) (f queue.Filter) {
	for range rapid.IntRange(1, 3).Draw(t, "conditions") {
		switch field := pick(t, "filter by", "state", "limit", "task", "queue", "newest", "since", "search", "ids", "key", "unfinished"); field {
		case "state":
			f.State = pick(t, field, queue.States()...)
		case "task":
			f.Task = pick(t, field, taskNames...)
		case "queue":
			f.Queue = pick(t, field, queueNames...)
		case "key":
			f.Key = pick(t, field, keyNames...)
		case "unfinished":
			f.Unfinished = true
		case "since":
			f.Since = m.now.Add(-pick(t, field, waits...))
		case "search":
			f.Search = pick(t, field, "MANGO", "papa", "GUAVA-Ñ")
		case "ids":
			f.IDs = []int64{drawAnyID(t, m), drawAnyID(t, m), drawAnyID(t, m)}[:pick(t, "how many", 3, 3, 0)]
		case "limit":
			f.Limit = rapid.IntRange(1, 4).Draw(t, field)
		case "newest":
			f.Newest = true
		}
	}
	return f
}
