package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// A Claim is a worker's hold on a job, named by the Seq of its claimed event.
//
// Cancelling a running job ends the claim but not the handler, so the claim
// stays, and keeps the job from starting again, until a settled event. That is
// an event of the queue, since it changes nothing about the job.
type Claim struct {
	Seq         int64   `json:"seq"`
	Job         int64   `json:"job"`
	Enqueued    int64   `json:"enqueued"` // the Seq of the event that holds the payload
	WorkerID    string  `json:"worker_id"`
	Queue       string  `json:"queue"`
	Key         string  `json:"key,omitzero"`
	Attempt     int     `json:"attempt"`
	MaxAttempts int     `json:"max_attempts"`
	Notes       int     `json:"notes,omitzero"`       // the Number of its last
	OtherNotes  int     `json:"other_notes,omitzero"` // its notes that are not steps
	Steps       []int64 `json:"steps,omitempty"`      // the Seqs of those that earlier attempts have recorded
	Suspect     bool    `json:"suspect,omitzero"`
	Cancelled   bool    `json:"cancelled,omitzero"`
}

type claims struct {
	byJob    map[int64]*Claim
	byWorker map[string]map[int64]*Claim
	suspects map[*Claim]bool
}

func newClaims() claims {
	return claims{map[int64]*Claim{}, map[string]map[int64]*Claim{}, map[*Claim]bool{}}
}

func (x *Index) applyToClaim(job *Job, e *eventlog.Event) {
	held := x.claims.byJob[job.ID]
	switch {
	case e.Kind == eventlog.Claimed:
		x.noteStart(job)
		x.addClaim(&Claim{
			Seq: e.Seq, Job: job.ID, Enqueued: job.First, WorkerID: e.WorkerID, Queue: job.queue.name, Key: job.Key(),
			Attempt: int(job.Attempts), MaxAttempts: int(job.MaxAttempts), Suspect: job.Suspicion() != Trusted, Steps: job.Steps(),
		})
	case held == nil, e.Kind == eventlog.Noted && e.Number == 0: // The handler numbers its own notes.
	case e.Kind == eventlog.Noted:
		held.Notes = e.Number
		if e.Note != eventlog.NoteStep {
			held.OtherNotes++
		}
	case e.Kind == eventlog.Cancelled:
		held.Cancelled = true
	case !held.Cancelled:
		x.removeClaim(held)
	}
}

func (x *Index) noteStart(job *Job) {
	if a := x.Announced[job.Task()]; a != nil {
		a.Seen = x.Now
	}
	q := job.queue
	x.Rates.record(windowKey{queue: q.name}, q.Limit, x.Now)
	if key := job.Key(); key != "" {
		x.Rates.record(windowKey{q.name, key}, q.PerKey, x.Now)
	}
}

func (x *Index) addClaim(claim *Claim) {
	c := &x.claims
	c.byJob[claim.Job] = claim
	if x.passive {
		return
	}
	held := c.byWorker[claim.WorkerID]
	if held == nil {
		held = map[int64]*Claim{}
		c.byWorker[claim.WorkerID] = held
	}
	held[claim.Seq] = claim
	if claim.Suspect {
		c.suspects[claim] = true
	}
	x.countClaim(claim, 1)
}

// removeClaim accepts nil. Its caller offers the claim's key again.
func (x *Index) removeClaim(claim *Claim) {
	if claim == nil {
		return
	}
	c := &x.claims
	delete(c.byJob, claim.Job)
	if x.passive {
		return
	}
	delete(c.suspects, claim)
	held := c.byWorker[claim.WorkerID]
	delete(held, claim.Seq)
	if len(held) == 0 {
		delete(c.byWorker, claim.WorkerID)
	}
	x.countClaim(claim, -1)
}

func (x *Index) countClaim(claim *Claim, n int) {
	q := x.queue(claim.Queue)
	q.claims += n
	if q.Limit != (eventlog.Limit{}) {
		x.updateHold(q)
	}
	if claim.Key != "" {
		x.keyLine(claim.Key).claims += n
	}
}

// SortClaims puts claims in the order in which they were made.
func SortClaims(claims []*Claim) []*Claim {
	slices.SortFunc(claims, func(a, b *Claim) int { return cmp.Compare(a.Seq, b.Seq) })
	return claims
}

// Claims returns all claims, oldest first.
func (x *Index) Claims() []*Claim { return SortClaims(slices.Collect(maps.Values(x.claims.byJob))) }

// ClaimsOf returns a worker's claims by their Seq. The caller must not change the map.
func (x *Index) ClaimsOf(workerID string) map[int64]*Claim { return x.claims.byWorker[workerID] }

// ClaimOn returns the claim on a job, or nil.
func (x *Index) ClaimOn(job int64) *Claim { return x.claims.byJob[job] }

// RunsSuspect reports whether some worker that matches holds a job that is not [Trusted].
func (x *Index) RunsSuspect(matches func(workerID string) bool) bool {
	for claim := range x.claims.suspects {
		if matches(claim.WorkerID) {
			return true
		}
	}
	return false
}

// settle forgets the claim on a job that was cancelled.
func (x *Index) settle(id int64) {
	claim := x.claims.byJob[id]
	if claim == nil { // The job has been pruned.
		return
	}
	x.removeClaim(claim)
	x.offerKey(claim.Key)
	if job, found := x.Jobs.Get(id); found {
		x.offer(job)
	}
}
