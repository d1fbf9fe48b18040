package eventlog

import "github.com/rewindq/rewindq/internal/codec"

// Totals are counters over a queue's whole life. Pruning does not lower them.
type Totals struct {
	Failures map[Cause]int64 `json:"failures"` // attempts
	// Tasks are in the order in which they first had a job. After the first 1,000, all share one entry without names.
	Tasks []TaskTotals `json:"tasks"`
}

// TaskTotals counts how often the jobs of one task, in one named queue, have
// finished. A job that is retried and finishes again counts again.
type TaskTotals struct {
	Queue     string `json:"queue"`
	Task      string `json:"task"`
	FirstSeq  int64  `json:"first_seq"` // of the event that enqueued its first job
	Succeeded int64  `json:"succeeded"`
	Dead      int64  `json:"dead"`
	Cancelled int64  `json:"cancelled"`
}

type totalsRecord Totals

// Fields codes each task's counters as a record of its own, so that they can gain fields.
func (t *totalsRecord) Fields(c *codec.Codec) {
	codec.AsJSON(c, &t.Failures, true)
	if !c.Decoding() {
		for i := range t.Tasks {
			codec.Nested(c, (*taskRecord)(&t.Tasks[i]))
		}
		return
	}
	t.Tasks = []TaskTotals{}
	for task := codec.Nested[taskRecord](c, nil); task != nil; task = codec.Nested[taskRecord](c, nil) {
		t.Tasks = append(t.Tasks, TaskTotals(*task))
	}
}

type taskRecord TaskTotals

func (t *taskRecord) Fields(c *codec.Codec) {
	c.Name(&t.Queue)
	c.Name(&t.Task)
	for _, n := range []*int64{&t.FirstSeq, &t.Succeeded, &t.Dead, &t.Cancelled} {
		codec.Int(c, n)
	}
}
