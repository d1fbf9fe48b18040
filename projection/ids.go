package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A restored backup cannot know how many ids its queue gave out afterwards, nor how often
// it was restored before. So it goes on from an id that the clock gives: one for each
// 250 ns since 2025. No queue gives ids out that fast, and they stay below 2^53, which
// any JSON reader can hold, until 2096.
const (
	idEpoch    = 1735689600 * int64(time.Second)
	nanosPerID = 250
	blindSkip  = 1_000_000_000 // where the clock is too early to help
)

// SkipIDsOfBackup is for a file that was made as a backup before the event numbered end.
// Unless it has done so since, it passes over all ids that another copy may have given out.
func (d *Decider) SkipIDsOfBackup(end int64) {
	if d.lastSkip >= end {
		return
	}
	next := (d.Now.UnixNano() - idEpoch) / nanosPerID
	if next <= d.lastJob+1 {
		next = d.lastJob + 1 + blindSkip
	}
	d.SkipIDs(next-d.lastJob-1, eventlog.ReasonRestore)
}

// SkipIDs passes over the next n job ids.
func (d *Decider) SkipIDs(n int64, why eventlog.Reason) {
	d.emit(nil, &eventlog.Event{Kind: eventlog.IDsSkipped, Reason: why, Subject: d.lastJob + 1, NextJob: d.lastJob + 1 + n})
	d.End()
}
