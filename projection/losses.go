package projection

import "github.com/rewindq/rewindq/eventlog"

// Losses says what a salvage could not save. Every job that it does not name is as it was,
// except that a lost event may have been the retry of a dead or cancelled one.
type Losses struct {
	// Events are the lost events from the horizon on, and EarlierEvents counts those before it.
	Events        eventlog.IDSet `json:"lost_events"`
	EarlierEvents int64          `json:"lost_earlier_events"`
	// EndUnknown means that the latest events may be lost too, and nothing says how many.
	EndUnknown bool `json:"end_unknown"`

	// Jobs are gone, and may not have run.
	Jobs eventlog.IDSet `json:"lost_jobs"`
	// FinishedJobs are gone, but are known to have finished.
	FinishedJobs eventlog.IDSet `json:"lost_finished_jobs"`
	// JobsFrom, unless it is 0, is the id from which further jobs may be gone without a trace.
	JobsFrom int64 `json:"lost_jobs_from"`
	// MayRunAgain are unfinished in the new queue, though a lost event may have finished them.
	MayRunAgain eventlog.IDSet `json:"may_run_again"`
	// Mended have lost part of their histories, and perhaps their results, but not their states.
	Mended eventlog.IDSet `json:"mended"`
	// Cancelled were waiting for a job that is gone or cancelled.
	Cancelled eventlog.IDSet `json:"cancelled"`
	// Settings means that a change to a pause, limit, schedule, schema or the retention may be lost.
	Settings bool `json:"settings_in_doubt"`
}

// None reports whether all was saved.
func (l *Losses) None() bool {
	return len(l.Events)+len(l.Jobs)+len(l.FinishedJobs)+len(l.MayRunAgain)+len(l.Mended)+len(l.Cancelled) == 0 &&
		l.EarlierEvents == 0 && !l.EndUnknown && !l.Settings
}
