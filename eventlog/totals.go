package eventlog

// Totals are counters over a queue's whole life. Pruning does not lower them.
type Totals struct {
	Failures map[Cause]int64 `json:"failures"` // attempts
	Tasks    []TaskTotals    `json:"tasks"`    // in the order in which they first had a job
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
