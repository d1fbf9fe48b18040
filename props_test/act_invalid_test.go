package props_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

func withOption(option queue.Option) queue.Request {
	return queue.Request{Task: "mail", Payload: order{}, Options: []queue.Option{option}}
}

var invalidRequests = map[string]queue.Request{
	"no task":           {Payload: order{}},
	"long task":         {Task: strings.Repeat("x", 256), Payload: order{}},
	"control character": {Task: "a\nb", Payload: order{}},
	"NaN":               {Task: "mail", Payload: math.NaN()},
	"malformed JSON":    {Task: "mail", Payload: json.RawMessage(`{"word":`)},
	"large payload":     {Task: "mail", Payload: strings.Repeat("x", 512<<10)},
	"deep payload":      {Task: "mail", Payload: json.RawMessage(strings.Repeat("[", 201) + strings.Repeat("]", 201))},
	"no queue":          withOption(queue.InQueue("")),
	"no attempts":       withOption(queue.MaxAttempts(0)),
	"negative timeout":  withOption(queue.Timeout(-time.Second)),
	"negative backoff":  withOption(queue.Backoff(-time.Second, time.Hour)),
	"far future":        withOption(queue.RunAt(time.Date(2300, 1, 1, 0, 0, 0, 0, time.UTC))),
	"empty key":         withOption(queue.Key("")),
	"empty unique key":  withOption(queue.Unique("")),
	"unknown parent":    withOption(queue.After(math.MaxInt32)),
	"later entry":       withOption(queue.AfterEntries(2)),
	"long delay":        withOption(queue.Delay(math.MaxInt64)),
}

// askTheInvalid leaves the model alone, so the next check shows that nothing was stored.
func (m *machine) askTheInvalid() {
	flaw := pick(m.t, "flaw", slices.Sorted(maps.Keys(invalidRequests))...)
	batch := slices.Repeat([]queue.Request{withOption(queue.Priority(1))}, rapid.IntRange(0, 2).Draw(m.t, "good jobs"))
	batch = slices.Insert(batch, rapid.IntRange(0, len(batch)).Draw(m.t, "place"), invalidRequests[flaw])
	_, err := m.q.EnqueueMany(m.ctx, batch)
	m.expectError("EnqueueMany with "+flaw, err, queue.ErrInvalid)

	_, err = collect(m.q.List(m.ctx, pick(m.t, "filter", queue.Filter{State: "asleep"}, queue.Filter{Limit: -1})))
	m.expectError("List with a bad filter", err, queue.ErrInvalid)

	limit := pick(m.t, "limit", queue.Limit{Concurrency: -1}, queue.Limit{Rate: -1}, queue.Limit{Per: time.Second})
	m.expectError("a bad limit", m.q.SetLimit(m.ctx, "default", limit), queue.ErrInvalid)

	c := pick(m.t, "calendar", calendar{Cron: "0 0 30 2 *"}, calendar{Cron: "@daily", Zone: "Mars/Olympus"}, calendar{Cron: queue.Every(0)})
	err = m.q.SetSchedule(m.ctx, queue.Schedule{Name: scheduleNames[0], Cron: c.Cron, Zone: c.Zone, Job: m.plainRequest().public()})
	m.expectError("a bad schedule", err, queue.ErrInvalid)

	m.expectError("a bad schema", m.q.SetSchema(m.ctx, "mail", []byte(pick(m.t, "schema", `{"type":7}`, `{`))), queue.ErrInvalid)
}
