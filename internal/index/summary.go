package index

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/settings"
)

// A Summary is the part of an index that is stored as it is.
type Summary struct {
	Seq         int64                    `json:"seq"`          // of the last event applied
	LastJob     int64                    `json:"last_job"`     // the highest id given out
	Horizon     int64                    `json:"horizon"`      // from this Seq on no event is missing; 0 if nothing was ever pruned
	LastPrune   int64                    `json:"last_prune"`   // the Seq of the latest pruned event
	LastFold    int64                    `json:"last_fold"`    // the Seq of the latest that folded the queue's own events
	LastRestore int64                    `json:"last_restore"` // the Seq of the latest event that skipped ids after a restore
	Settings    *settings.Settings       `json:"settings"`
	Announced   map[string]*Announcement `json:"announced"` // by task
	// TotalsVary is set if the latest pruned event has no totals, as in format 1. Only a copy that saw its jobs then counts them.
	TotalsVary bool `json:"totals_vary,omitzero"`
	// Unhandled counts, by task, the jobs whose rows have NoHandler set.
	Unhandled map[string]int64 `json:"unhandled"`
}

// An Announcement says that some worker handles a task.
type Announcement struct {
	Seq  int64 `json:"seq"`  // of its event
	Seen int64 `json:"seen"` // when a worker last announced or claimed the task
}

// Stored is all of an index but its rows and its rates.
type Stored struct {
	Summary
	Queues map[string]Tally       `json:"queues"`
	Pruned map[string]PrunedTally `json:"pruned"` // what has been taken out of Queues
	Totals *eventlog.Totals       `json:"totals"`
	Claims []*Claim               `json:"claims,omitempty"`
}

// Stored shares memory with the index.
func (x *Index) Stored() Stored {
	s := Stored{Summary: x.Summary, Queues: map[string]Tally{}, Pruned: x.PrunedTallies(), Totals: x.Totals(), Claims: x.Claims()}
	for name, q := range x.queues {
		if q.tally != (Tally{}) {
			s.Queues[name] = q.tally
		}
	}
	return s
}

// StoredSize is roughly the number of entries in [Index.Stored].
func (x *Index) StoredSize() int {
	return len(x.queues) + len(x.totals.tasks) + len(x.claims.byJob) + len(x.Announced) + len(x.Settings.Sources)
}

// Restore fills a new index, whose own [Index.Stored] was decoded into. Its rates and jobs come next.
func (x *Index) Restore(s *Stored) {
	x.Summary = s.Summary
	x.Settings.Restore()
	x.totals.set(s.Totals)
	for name, tally := range s.Pruned {
		q := x.queue(name)
		q.pruned = tally
		x.updateHold(q)
	}
	for name, tally := range s.Queues {
		x.queue(name).tally = tally
	}
	for _, claim := range s.Claims {
		x.addClaim(claim)
	}
}
