package projection

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// A Claim is a worker's hold on a job, named by the Seq of its claimed event.
//
// Cancelling a running job ends the claim but not the handler, so the claim
// lingers, and keeps the job from starting again, until a settled event. That is
// an event of the queue, since it changes nothing about the job.
type Claim struct {
	Seq       int64  `json:"seq"`
	Job       int64  `json:"job"`
	Enqueued  int64  `json:"enqueued"` // the Seq of the event that holds the payload
	WorkerID  string `json:"worker_id"`
	Attempt   int    `json:"attempt"`
	Allowed   int    `json:"allowed"` // the job's MaxAttempts
	Notes     int    `json:"notes,omitzero"`
	Suspect   bool   `json:"suspect,omitzero"`
	Lingering bool   `json:"lingering,omitzero"`
}

type claims struct {
	byJob    map[int64]*Claim
	byWorker map[string]map[int64]*Claim
	suspects map[*Claim]bool
}

func newClaims() claims {
	return claims{map[int64]*Claim{}, map[string]map[int64]*Claim{}, map[*Claim]bool{}}
}

func (c *claims) apply(job *Row, e *eventlog.Event) {
	if e.Kind == eventlog.Enqueued {
		return
	}
	held := c.byJob[job.ID]
	switch {
	case e.Kind == eventlog.Claimed:
		c.add(&Claim{
			Seq: e.Seq, Job: job.ID, Enqueued: job.First, WorkerID: e.WorkerID,
			Attempt: int(job.attempts), Allowed: int(job.maxAttempts), Suspect: job.suspect(),
		})
	case held == nil:
	case e.Kind == eventlog.Noted:
		held.Notes = e.Number
	case e.Kind == eventlog.Cancelled:
		held.Lingering = true
	case !held.Lingering:
		c.remove(held)
	}
}

func (c *claims) add(claim *Claim) {
	c.byJob[claim.Job] = claim
	held := c.byWorker[claim.WorkerID]
	if held == nil {
		held = map[int64]*Claim{}
		c.byWorker[claim.WorkerID] = held
	}
	held[claim.Seq] = claim
	if claim.Suspect {
		c.suspects[claim] = true
	}
}

func (c *claims) remove(claim *Claim) {
	if claim == nil {
		return
	}
	delete(c.byJob, claim.Job)
	delete(c.suspects, claim)
	held := c.byWorker[claim.WorkerID]
	if delete(held, claim.Seq); len(held) == 0 {
		delete(c.byWorker, claim.WorkerID)
	}
}

// SortClaims puts claims in the order in which they were made.
func SortClaims(claims []*Claim) []*Claim {
	slices.SortFunc(claims, func(a, b *Claim) int { return cmp.Compare(a.Seq, b.Seq) })
	return claims
}

// Claims returns all claims, oldest first.
func (l *Live) Claims() []*Claim { return SortClaims(slices.Collect(maps.Values(l.claims.byJob))) }

// ClaimsOf returns a worker's claims by their Seq. The caller must not change the map.
func (l *Live) ClaimsOf(workerID string) map[int64]*Claim { return l.claims.byWorker[workerID] }

// ClaimOn returns the claim on a job, or nil.
func (l *Live) ClaimOn(job int64) *Claim { return l.claims.byJob[job] }

// RunsSuspect reports whether some worker that matches holds a job that was lost twice.
func (l *Live) RunsSuspect(matches func(workerID string) bool) bool {
	for claim := range l.claims.suspects {
		if matches(claim.WorkerID) {
			return true
		}
	}
	return false
}

// settle forgets the lingering claim on a job.
func (l *Live) settle(id int64) {
	l.claims.remove(l.claims.byJob[id])
	if job, found := l.jobs.Get(id); found {
		l.offer(job)
	}
}
