package rules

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
	// BlindSkip is the skip where the clock is too early to help, and so the least of any.
	BlindSkip = 1_000_000_000
)

// SkipIDsOfBackup is for a file that was made as a backup before the event numbered end.
// Unless it has done so since, it passes over all ids that another copy may have given out.
func (r *Rules) SkipIDsOfBackup(end int64) []eventlog.Event {
	summary := r.State.Summary()
	if summary.LastRestore >= end {
		return nil
	}
	n := (r.Now.UnixNano()-idEpoch)/nanosPerID - summary.LastJob - 1
	if n <= 0 {
		n = BlindSkip
	}
	return r.SkipIDs(n, eventlog.ReasonRestore)
}

// SkipIDs passes over the next n job ids.
func (r *Rules) SkipIDs(n int64, why eventlog.Reason) []eventlog.Event {
	next := r.State.Summary().LastJob + 1
	return r.of(0, eventlog.Event{Kind: eventlog.IDsSkipped, Reason: why, Subject: next, NextJob: next + n})
}
