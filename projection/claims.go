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
	Queue     string `json:"queue"`
	Key       string `json:"key,omitzero"`
	Attempt   int    `json:"attempt"`
	Allowed   int    `json:"allowed"`            // the job's MaxAttempts
	Notes     int    `json:"notes,omitzero"`     // the Number of its last
	Remarks   int    `json:"remarks,omitzero"`   // its notes that are not steps
	HasSteps  bool   `json:"has_steps,omitzero"` // earlier attempts have recorded some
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

func (l *Live) applyToClaim(job *entry, e *eventlog.Event) {
	held := l.claims.byJob[job.ID]
	switch {
	case e.Kind == eventlog.Claimed:
		l.noteStart(job)
		l.addClaim(&Claim{
			Seq: e.Seq, Job: job.ID, Enqueued: job.First, WorkerID: e.WorkerID, Queue: job.queue.name, Key: job.tied().key,
			Attempt: int(job.attempts), Allowed: int(job.maxAttempts), Suspect: job.suspicion() != Trusted, HasSteps: job.steps > 0,
		})
	case held == nil, e.Kind == eventlog.Noted && e.Number == 0: // The handler numbers its own notes.
	case e.Kind == eventlog.Noted:
		held.Notes = e.Number
		if e.Note != eventlog.NoteStep {
			held.Remarks++
		}
	case e.Kind == eventlog.Cancelled:
		held.Lingering = true
	case !held.Lingering:
		l.removeClaim(held)
	}
}

func (l *Live) noteStart(job *entry) {
	if a := l.announced[job.Task()]; a != nil {
		a.Seen = l.now
	}
	q := job.queue
	l.rates.record(windowKey{queue: q.name}, q.limit, l.now)
	if key := job.tied().key; key != "" {
		l.rates.record(windowKey{q.name, key}, q.perKey, l.now)
	}
}

func (l *Live) addClaim(claim *Claim) {
	c := &l.claims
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
	l.countClaim(claim, 1)
}

// removeClaim accepts nil. Its caller offers the claim's key again.
func (l *Live) removeClaim(claim *Claim) {
	if claim == nil {
		return
	}
	c := &l.claims
	delete(c.byJob, claim.Job)
	delete(c.suspects, claim)
	held := c.byWorker[claim.WorkerID]
	delete(held, claim.Seq)
	if len(held) == 0 {
		delete(c.byWorker, claim.WorkerID)
	}
	l.countClaim(claim, -1)
}

func (l *Live) countClaim(claim *Claim, n int) {
	q := l.queue(claim.Queue)
	q.claims += n
	if q.limit != (eventlog.Limit{}) {
		l.regate(q)
	}
	if claim.Key != "" {
		l.keyLine(claim.Key).claims += n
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

// RunsSuspect reports whether some worker that matches holds a job that is not [Trusted].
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
	claim := l.claims.byJob[id]
	if claim == nil { // The job has been pruned.
		return
	}
	l.removeClaim(claim)
	l.offerKey(claim.Key)
	if job, found := l.jobs.Get(id); found {
		l.offer(job)
	}
}
